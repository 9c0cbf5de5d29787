#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "corpus/records.h"
#include "executors/worker_client.h"
#include "routes/routes.h"
#include "subjects/subject.h"

namespace torchrift {

struct TriageResult {
  enum class Outcome : uint8_t {
    Reduced,      ///< to `finding`, whose reproducer failed in a fresh process
    Duplicate,    ///< of `finding.id`
    Unconfirmed,  ///< for `reason`
    Paused,       ///< it was told to stop; `finding` holds the best so far
  };

  Outcome outcome = Outcome::Unconfirmed;
  Finding finding;
  ObservedPair observed;
  std::string reason;
  size_t lines_before = 0;
  int64_t queries = 0;
  double nominal_seconds = 0;
  /// By id, those that known findings lacked.
  std::map<std::string, Extent> extents;
};

struct TriageHooks {
  std::function<bool()> should_stop = [] { return false; };
  /// Called before an error is filed, with its route. It throws when the machine is at fault.
  std::function<void(const Route&)> require_working = [](const Route&) {};
  /// Gets the text of each smaller program.
  std::function<void(const std::string&)> on_progress = [](const std::string&) {};
  /// Asked of each program that shows the fault. Reduction keeps it true.
  std::function<bool(const Subject&, const Route&)> is_new = [](const Subject&, const Route&) {
    return true;
  };
  /// For a finding that is reduced again: its id stands for its symptom.
  bool keeps_symptom = false;
};

/// Takes a case to its end: repeats it in a new fork, looks for its cause among `known`, reduces
/// it, and runs its reproducer as a user would.
TriageResult triage(Worker& worker, const Case& item, const std::vector<Finding>& known,
                    const TriageHooks& hooks = {});

}  // namespace torchrift
