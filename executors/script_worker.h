#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "executors/scratch.h"
#include "executors/script_run.h"
#include "observations/target.h"
#include "program/source/reading.h"
#include "support/channel.h"
#include "support/process.h"

namespace torchrift {

/// Where and how a user's script runs.
struct ScriptSettings {
  /// A path or a command name; empty for torchrift's own environment.
  std::string python;
  /// The script's file name, and the folder whose modules it may import.
  std::string name = "script.py";
  std::filesystem::path folder;
  std::vector<std::string> arguments;
  /// What the script sets before it imports PyTorch, which the server has to do for it.
  std::map<std::string, std::string> environment;
  bool is_sandboxed = true;
  /// For one run.
  int64_t seconds = 300;
  int64_t memory_bytes = int64_t{4} << 30;
  /// Then it reports features, and builds kernels with the quick toolchain.
  bool is_for_campaign = false;
};

struct CommandResult {
  /// Empty when it was stopped for taking too long.
  std::optional<ExitStatus> status;
  std::string output;
};

/// A fork server for users' scripts, under the target's Python and in the sandbox. Whatever a
/// script does comes back as a run. Only a target that cannot start throws, a UserError.
/// The server dies with the thread that last started it.
class ScriptWorker {
 public:
  explicit ScriptWorker(ScriptSettings settings);

  [[nodiscard]] const ScriptSettings& settings() const { return settings_; }
  Target target();
  void set_environment(std::map<std::string, std::string> variables);

  source::Parse parse(const std::string& text);
  /// Empty when the tree is not valid Python. `is_final` lays it out for people.
  std::string render(const source::Node& module, bool is_final = false);

  ScriptRun run(const std::string& text, const ScriptRequest& request);
  /// As `Worker::take_features`.
  std::vector<uint32_t> take_features() { return std::exchange(features_, {}); }
  /// Gets the calls that a run has made so far, about once a second.
  std::function<void(int64_t calls)> on_progress = [](int64_t) {};
  /// From now on, runs of this stage are forked from a server that has been through it once.
  void keep_warm(const std::string& stage) { warm_stage_ = stage; }

  /// As a user would run it, in a new process.
  CommandResult run_plainly(const std::string& text);
  /// The same under `TORCH_TRACE`. Returns that log, which `tlparse` reads.
  std::string trace_of(const std::string& text);
  /// A shell command, with the script in its working folder and the script's path as `$1`.
  CommandResult run_command(const std::string& command, const std::string& text, int64_t seconds,
                            size_t most_bytes = size_t{1} << 16);

 private:
  void start();
  /// For the server itself, which must answer.
  Json ask(const Json& request);
  [[nodiscard]] Command confined(Command command, const std::filesystem::path& writable) const;
  [[nodiscard]] std::filesystem::path log() const;
  void forget_graphs() const;

  ScriptSettings settings_;
  Scratch scratch_;
  std::optional<Channel> channel_;
  std::unique_ptr<Process> process_;
  std::string warm_stage_;
  std::vector<uint32_t> features_;
  bool has_pytorch_ = false;
};

}  // namespace torchrift
