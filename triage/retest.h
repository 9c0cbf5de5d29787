#pragma once

#include <optional>
#include <string>

#include "corpus/records.h"
#include "executors/script_worker.h"

namespace torchrift {

struct Retested {
  std::string finding_id;
  /// Empty when the reproducer cannot run here, for `reason`.
  std::optional<Sighting> sighting;
  std::string reason;
};

/// Runs a finding's reproducer, and says whether it still fails in the same way.
Retested retest(ScriptWorker& worker, const Finding& finding);

}  // namespace torchrift
