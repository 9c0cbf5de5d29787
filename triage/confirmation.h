#pragma once

#include "executors/worker_client.h"
#include "observations/verdict.h"

namespace torchrift {

/// Whether a reproducer failed in a fresh process for the case's reason, and not for some other.
bool shows(const ScriptResult& script, const Symptom& symptom, const Failure& failure);

}  // namespace torchrift
