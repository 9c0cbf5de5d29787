#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "corpus/store.h"
#include "executors/script_worker.h"
#include "support/files.h"

/// What `check` and `reduce` share for users' scripts.
namespace torchrift::cli {

/// A script as Python can run it, and a worker that is set up for it.
struct LoadedScript {
  std::string text;
  /// Where the input had two readings, which was taken. Loading prints them on standard error.
  std::vector<std::string> notes;
  /// The script's folder, if the input brings files of its own.
  std::unique_ptr<TemporaryFolder> folder;
  std::unique_ptr<ScriptWorker> worker;
};

/// From the file that `options.id` names.
LoadedScript load_script(const Options& options);
/// From a finding.
LoadedScript load_script(const Options& options, const std::string& text);

/// Whether the argument of `reduce` is a file, and not a finding's id.
bool names_a_file(const std::string& argument);
int reduce_file(const Options& options);
/// `bare` is the finding's script without its assertion.
int reduce_script_finding(const Options& options, Store& store, Finding finding,
                          const std::string& bare);

}  // namespace torchrift::cli
