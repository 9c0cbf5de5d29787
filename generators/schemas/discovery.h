#pragma once

#include <cstdint>
#include <vector>

#include "executors/worker_client.h"
#include "generators/schemas/calls.h"

namespace torchrift::generators {

/// Calls of the operators in the target's list that have no entry and no reason for omission. They
/// are drawn from their schemas and tried in eager, in one run for each operator, so that a crash
/// costs only that one. Without such an operator nothing is run.
std::vector<AcceptedCall> discover_calls(Worker& worker, uint64_t seed);

}  // namespace torchrift::generators
