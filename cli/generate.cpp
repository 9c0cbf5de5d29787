#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/console.h"
#include "executors/interpreter.h"
#include "fuzz/script_series.h"
#include "subjects/recording.h"
#include "support/error.h"
#include "support/text.h"

namespace torchrift::cli {

int generate(const Options& options) {
  const std::filesystem::path folder = options.output;
  make_folder(folder);
  ScriptSeries series(options.campaign);
  std::vector<std::string> files;
  std::string requests;
  for (StatusLine status; std::ssize(files) < options.count;) {
    const ScriptSeries::Item item = series.next();
    const std::string route = item.route->name.substr(0, item.route->name.find(':'));
    const std::filesystem::path path =
        folder / fmt::format("seed{}_{:05}_{}_{}.py", options.campaign.seed, files.size(),
                             item.program->family(), route);
    if (std::filesystem::exists(path) && read_tail(path, item.script.size() + 1) != item.script) {
      throw UserError(fmt::format(
          "{} exists with other content; remove it, or choose another folder", path.string()));
    }
    write_file(path, item.script);
    files.push_back(path);
    if (options.records_requests) {
      Json record = record_requests({item.program, item.route});
      record["script"] = path.filename();
      requests += dump(record) + "\n";
    }
    status.update(fmt::format("{} of {} scripts", files.size(), options.count));
  }
  if (options.records_requests) {
    using Copy = std::filesystem::copy_options;
    write_file(folder / "requests.jsonl", requests);
    std::filesystem::copy(std::filesystem::canonical(runtime_folder()), folder / "worker",
                          Copy::recursive | Copy::overwrite_existing);
  }
  if (options.json) {
    print_json({{"count", files.size()}, {"seed", options.campaign.seed}, {"files", files}});
  } else {
    print(fmt::format("Wrote {} to {} (seed {}). Each exits 0 when compiled and eager agree.\n",
                      plural(options.count, "script"), options.output, options.campaign.seed));
  }
  return 0;
}

}  // namespace torchrift::cli
