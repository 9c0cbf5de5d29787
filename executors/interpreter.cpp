#include "executors/interpreter.h"

#include <fmt/format.h>

#include <cstdlib>

#include "support/error.h"

namespace torchrift {

namespace fs = std::filesystem;

namespace {

/// Conda shortens this text when it installs the binary, so its length must be read at run time.
const char* const volatile kOwnPython = TORCHRIFT_DEFAULT_PYTHON;

}  // namespace

std::string resolve_python(const std::string& python) {
  const std::string name = python.empty() ? std::string(kOwnPython) : python;
  const auto path = find_program(name);
  if (!path)
    throw UserError(fmt::format("the interpreter '{}' does not exist or is not executable", name));
  return *path;
}

std::string quick_compiler() {
  if (std::getenv("CXX") != nullptr) return "";
  return find_program(fs::path(std::string(kOwnPython)).parent_path() / "clang++").value_or("");
}

fs::path runtime_folder() { return shared_folder() / "runtime"; }

Command interpreter_command(const std::string& python, const std::string& script,
                            const Scratch& scratch) {
  const char* search_path = std::getenv("PATH");
  Command command{.arguments = {python, script},
                  .environment = {
                      // Inductor takes the first g++ on the path, which should be the target's own.
                      {"PATH", fmt::format("{}:{}", fs::path(python).parent_path().string(),
                                           search_path == nullptr ? "/usr/bin:/bin" : search_path)},
                      {"TMPDIR", scratch.path()},
                      // Its tracebacks are read, whatever FORCE_COLOR says.
                      {"PYTHON_COLORS", "0"},
                      // With a GPU in sight, DataParallel would move the model there.
                      {"CUDA_VISIBLE_DEVICES", ""},
                      {"TORCHINDUCTOR_CACHE_DIR", scratch.compile_cache()},
                      // A job is one core, and a process with a thread pool cannot fork.
                      {"OMP_NUM_THREADS", "1"},
                      {"MKL_NUM_THREADS", "1"},
                      {"OPENBLAS_NUM_THREADS", "1"},
                      {"TORCHINDUCTOR_COMPILE_THREADS", "1"},
                  }};
  // Some of conda-forge's builds find their headers by this, and expect an activated environment.
  if (const fs::path prefix = fs::path(python).parent_path().parent_path();
      fs::exists(prefix / "conda-meta"))
    command.environment["CONDA_PREFIX"] = prefix;
  return command;
}

}  // namespace torchrift
