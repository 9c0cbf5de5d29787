#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "executors/scratch.h"
#include "executors/script_worker.h"
#include "observations/observation.h"
#include "observations/target.h"
#include "support/channel.h"
#include "support/process.h"

namespace torchrift {

struct WorkerOptions {
  /// A path or a command name; empty for torchrift's own environment.
  std::string python;

  /// For one run.
  int64_t seconds = 120;
  int64_t memory_bytes = int64_t{4} << 30;
  std::map<std::string, std::string> environment;
  int64_t cache_bytes = Scratch::kDefaultCapacity;

  bool uses_cuda = false;
  /// Otherwise each child is a new interpreter, as it always is with CUDA.
  bool forks = true;
  /// For programs that hold a user's code.
  bool is_sandboxed = true;
};

/// What builds Inductor's CPU kernels: see runtime/torchrift_runtime/modules/kernels.py.
enum class Toolchain : uint8_t { Quick, Stock };

struct ScriptResult {
  /// Empty when it was stopped for taking too long.
  std::optional<ExitStatus> status;
  std::string output;
};

/// A fork server under the target's Python. Whatever the target does to a run comes back as an
/// observation. Only a target that cannot start throws, a UserError.
class Worker {
 public:
  explicit Worker(WorkerOptions options);
  /// Starts no process, and can only `run`: for requests and replies that travel in files.
  Worker(Target target, std::function<Observation(const std::string& module)> stand_in)
      : target_(std::move(target)), stand_in_(std::move(stand_in)) {}

  [[nodiscard]] const Target& target() const { return target_; }

  /// Whether the target can import this Python module. "cuda" stands for a GPU in use.
  bool has_module(const std::string& name);
  /// Runs the modules in the fork server, now and after each restart, so that lazy imports and
  /// caches are paid for once.
  void warm_up(std::vector<std::string> modules);

  /// Runs a module made by `python::worker_module`. `patience` may end it before the time limit.
  Observation run(const std::string& module, Toolchain toolchain = Toolchain::Quick,
                  std::optional<int64_t> patience = {});
  [[nodiscard]] int64_t time_limit() const { return options_.seconds; }
  /// As in `Variation`, for the runs from now on.
  void switch_off(std::optional<std::vector<std::string>> suspects) {
    switched_off_ = std::move(suspects);
  }
  /// For programs that are whole scripts. One that imports the user's code, from this folder, runs
  /// in the sandbox.
  ScriptWorker& scripts(const std::filesystem::path& users_folder);
  /// Makes the next run start in a new fork.
  void replace_child() { wants_new_child_ = true; }
  /// The features that runs have reached since the last call. Some may have been reported before.
  std::vector<uint32_t> take_features();

  /// Where its packages lie, for another worker's `watch_changes`.
  Json sources() { return ask({{"sources", true}}); }
  /// From now on, runs note the lines in which the target differs from those sources. Returns what
  /// `compare` of runtime/torchrift_runtime/modules/changes.py does.
  Json watch_changes(Json sources);
  /// Those that runs have reached since the last call, as `torch/file.py:line`.
  std::set<std::string> take_changed_lines() { return std::exchange(changed_lines_, {}); }
  /// Runs a script as a user would: in a new process, with PyTorch's default settings.
  ScriptResult run_script(const std::string& source);
  /// The same in a fork of a process that has only imported PyTorch, which saves seconds.
  ScriptResult run_script_in_fork(const std::string& source);
  /// Whether the quick toolchain has failed at the target's headers.
  [[nodiscard]] bool is_quick_toolchain_refused() const;

  /// The public ATen operators that the target's Inductor lowers or decomposes.
  std::vector<std::string> compiler_operators();
  /// For each rewrite of the target's graph passes, the chains of operators that it looks for.
  std::vector<std::vector<std::vector<std::string>>> compiler_patterns();
  /// The overloads of an ATen operator, in the form of runtime/torchrift_runtime/schemas.py.
  Json schemas_of(const std::string& name);

 private:
  void start();
  /// For the server itself, which must answer.
  Json ask(const Json& request);
  [[nodiscard]] Command python_command(const std::string& script) const;
  [[noreturn]] void fail_to_start(Channel::Status status);

  WorkerOptions options_;
  Target target_;
  std::function<Observation(const std::string&)> stand_in_;
  std::optional<Scratch> scratch_;
  std::optional<Channel> channel_;
  std::unique_ptr<Process> process_;
  /// For `run_script_in_fork`, from its first use.
  std::optional<Channel> plain_channel_;
  std::unique_ptr<Process> plain_process_;
  std::unique_ptr<ScriptWorker> scripts_;
  std::filesystem::path users_folder_;
  std::optional<std::vector<std::string>> switched_off_;
  std::vector<std::string> warm_up_;
  std::vector<uint32_t> features_;
  Json base_sources_;
  std::set<std::string> changed_lines_;
  bool wants_new_child_ = false;
  int64_t runs_ = 0;
};

}  // namespace torchrift
