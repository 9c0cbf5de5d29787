#include "cli/draft.h"

#include <fmt/format.h>

#include "cli/console.h"
#include "cli/outcome.h"
#include "executors/interpreter.h"
#include "executors/script_worker.h"
#include "fuzz/selection.h"
#include "support/error.h"
#include "support/text.h"

namespace torchrift::cli {
namespace {

constexpr double kSeconds = 120;
constexpr size_t kLongestEnvironment = 20'000;

}  // namespace

// Not the database's own path of a Python, which may have come from another machine.
std::string environment_of(const Options& options, const Target& found_in) {
  const TemporaryFolder folder;
  // From a file, so that no module in the working folder is imported in PyTorch's place.
  write_file(folder.path() / "collect.py", "from torch.utils.collect_env import main\nmain()\n");
  const Command command{
      .arguments = {resolve_python(options.campaign.python), folder.path() / "collect.py"},
      .log = folder.path() / "log"};
  Process(command).wait(kSeconds);
  const std::string output = read_tail(command.log, kLongestEnvironment);
  const size_t start = output.find("PyTorch version: " + found_in.torch_version + "\n");
  if (start != std::string::npos) return output.substr(start);
  StatusLine().say(
      fmt::format("for the whole environment, name PyTorch {} with --python or --torch",
                  found_in.torch_version));
  return "";
}

void write_trace(const Options& options, const Finding& finding) {
  require_writable(options.output);
  ScriptWorker worker(replay_settings(options.campaign));
  const std::string log = worker.trace_of(finding.reproducer);
  if (log.empty()) throw UserError("the reproducer compiles nothing that TORCH_TRACE records");
  write_file(options.output, log);
}

}  // namespace torchrift::cli
