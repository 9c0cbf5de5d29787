#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/console.h"
#include "cli/outcome.h"
#include "dashboard/export.h"
#include "dashboard/server.h"
#include "subjects/vocabulary.h"

namespace torchrift::cli {

int serve_dashboard(const Options& options) {
  const dashboard::Source source{options.database, suppressions_of(options), all_parts(),
                                 command_line(options, "{}")};
  if (!options.output.empty()) {
    const std::string page = dashboard::export_site(source, options.output);
    if (options.json) {
      print_json({{"page", page}});
    } else {
      print(fmt::format("Wrote a read-only copy. Open {}\n", page));
    }
    return 0;
  }
  catch_interrupts();
  dashboard::serve(source, options.listener, is_interrupted, [&](const std::string& url) {
    if (options.json) {
      print_json({{"url", url}});
    } else {
      print(fmt::format("Serving {} at {}\nCtrl-C stops it.\n", options.database, url));
    }
  });
  return 0;
}

}  // namespace torchrift::cli
