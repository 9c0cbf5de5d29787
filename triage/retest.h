#pragma once

#include <optional>
#include <string>

#include "corpus/records.h"
#include "executors/script_worker.h"
#include "executors/worker_client.h"

namespace torchrift {

struct Retested {
  std::string finding_id;
  /// Empty when the reproducer cannot run here, for `reason`.
  std::optional<Sighting> sighting;
  std::string reason;
};

/// Runs a finding's reproducer, and says whether it still fails in the same way.
Retested retest(ScriptWorker& worker, const Finding& finding);

/// The same by its reduced program, which needs no sandbox: for a worker that has a GPU.
Retested retest_program(Worker& worker, const Finding& finding);

}  // namespace torchrift
