#include "cli/targets.h"

#include <fmt/format.h>

#include <csignal>

#include "cli/console.h"
#include "support/error.h"

namespace torchrift::cli {

std::string python_of_release(const std::string& version) {
  std::optional<StatusLine> status;
  const std::string python = releases::python_of(version, [&](const std::string& text) {
    if (!status) {
      catch_interrupts();
      status.emplace().say(fmt::format("installing PyTorch {} from conda-forge (once)", version));
    }
    if (is_interrupted()) throw UserError("interrupted; PyTorch " + version + " is not installed");
    status->update(text);
  });
  if (status) {
    for (const int number : {SIGINT, SIGTERM}) std::signal(number, SIG_DFL);
  }
  return python;
}

int list_targets(const Options& options) {
  for (const std::string& version : options.words) releases::remove(version);
  Json rows = Json::array();
  std::string text;
  for (const auto& [version, python] : releases::installed()) {
    rows.push_back({{"version", version}, {"python", python}});
    text += fmt::format("{:<8}  {}\n", version, python.string());
  }
  if (options.json) {
    print_json(rows);
  } else {
    print(text.empty() ? "No release is installed. --torch VERSION installs one.\n" : text);
  }
  return 0;
}

}  // namespace torchrift::cli
