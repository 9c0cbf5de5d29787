#include "tests/helpers/workers.h"

namespace torchrift::test {

std::filesystem::path test_targets() { return TORCHRIFT_TEST_TARGETS; }

WorkerOptions test_worker_options() {
  return {.seconds = 300,
          .environment = {{"PYTHONPATH", TORCHRIFT_TEST_TARGETS ":" TORCHRIFT_PYTHON_PACKAGE}}};
}

Worker& shared_worker() {
  static Worker worker(test_worker_options());
  return worker;
}

Route backend_route(const std::string& name) {
  return compile_route(name, "backends." + name, {"backends"});
}

}  // namespace torchrift::test
