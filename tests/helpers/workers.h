#pragma once

#include <string>

#include "executors/worker_client.h"
#include "routes/routes.h"

namespace torchrift::test {

std::filesystem::path test_targets();

/// The real PyTorch, able to import tests/targets/backends.py and the module `torchrift`.
WorkerOptions test_worker_options();
Worker& shared_worker();

/// A route through the function of this name in backends.py.
Route backend_route(const std::string& name);

}  // namespace torchrift::test
