#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "check/check.h"

namespace torchrift::scripts {

/// What a smaller script must still do: show the report's fault, with a healthy eager side and no
/// new warning.
class Fault {
 public:
  explicit Fault(const Report& report);

  /// Safe to call from several threads, each with its own worker.
  bool is_in(ScriptWorker& worker, const std::string& script, int seed = 0) const;

  /// From now on, an exception must also end the script.
  void require_escape() { must_escape_ = true; }
  /// From now on, a failing `assert` of the script's own must keep this text.
  void pin_line(std::string text) { pinned_line_ = std::move(text); }

  /// For one run of a script that is no larger than the original.
  [[nodiscard]] int64_t seconds() const { return seconds_; }

 private:
  bool is_in_one_run(ScriptWorker& worker, const std::string& script, int seed,
                     const Focus& focus) const;
  [[nodiscard]] bool has_new_warning(const ScriptRun& run) const;

  const Report& report_;
  std::set<std::string> warnings_;
  int64_t seconds_;
  int attempts_ = 1;
  bool must_escape_ = false;
  std::string pinned_line_;
};

}  // namespace torchrift::scripts
