#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "check/check.h"

namespace torchrift::scripts {

struct ReductionSettings {
  size_t jobs = 1;
  /// Asked before each query, with the lines of the best script and the queries so far.
  std::function<bool(size_t lines, int64_t queries)> should_stop;
};

struct ReducedScript {
  /// The smallest form, and that form laid out and made to check itself.
  std::string bare;
  std::string reproducer;
  int64_t queries = 0;
  bool is_complete = false;
  /// Whether the reproducer was seen to fail, for the same reason, in a new process.
  bool is_confirmed = false;
  /// It holds values from a run of the user's model, and says so in its first line.
  bool has_recorded_values = false;
};

/// Keeps the fault of a report that is a discrepancy or a failure of the script's own.
ReducedScript reduce(ScriptWorker& worker, const std::string& script, const Report& report,
                     const ReductionSettings& settings);

/// Keeps a shell command exiting with 0. Throws UserError when it does not for the whole script.
ReducedScript reduce_by_command(ScriptWorker& worker, const std::string& script,
                                const std::string& command, const ReductionSettings& settings);

/// The step of the script that shows the fault, or -1.
int failing_step(ScriptWorker& worker, const std::string& script, const Report& report);

}  // namespace torchrift::scripts
