#pragma once

#include <map>
#include <string>

#include "executors/worker_client.h"
#include "subjects/tracing.h"
#include "trial/culprit.h"
#include "trial/trial.h"

namespace torchrift {

/// A generated program of any family, as something that runs on a campaign's worker.
class Examination : public Runnable {
 public:
  explicit Examination(Worker& worker) : worker_(worker), stages_(*this), trial_(stages_) {}

  /// The plain run. When it raises, the program is invalid.
  virtual const Observation& eager() { return run_once(eager_module()); }

  /// How the built-in executor compares with the target's eager run.
  virtual Verdict second_opinion() = 0;

  /// For a failure of the stage "eager".
  [[nodiscard]] virtual std::string eager_reproducer(const Verdict& verdict) const;

  /// On the first route that it has taken.
  [[nodiscard]] virtual Tracing tracing() const { return {}; }

  /// How many calls of operators its run on the route makes. 0 for an IR that does not count them.
  virtual int64_t operator_calls(const Route&) { return 0; }

  /// Runs a reproducer of its program as a user would. Some faults depend on where memory lies.
  virtual ScriptResult run_reproducer(const std::string& script, bool needs_a_new_process) {
    return needs_a_new_process ? worker_.run_script(script) : worker_.run_script_in_fork(script);
  }
  /// For a route that fails. Empty when no layer is guilty by itself.
  virtual std::vector<Submodule> guilty_layers(const Route&) { return {}; }
  Suspect culprit(const Route& route) {
    return find_culprit(stages_, route, trial_.examine(route));
  }

  Trial& trial() { return trial_; }
  const Verdict& on(const Route& route) { return trial_.examine(route).verdict; }

  /// What a schedule by counts charges for the runs so far, in place of their time.
  [[nodiscard]] double nominal_seconds() const { return nominal_seconds_; }

 protected:
  [[nodiscard]] virtual std::string eager_module() const = 0;

  Observation run_module(const std::string& module, double nominal_seconds,
                         Toolchain toolchain = Toolchain::Quick,
                         std::optional<int64_t> patience = {}) {
    nominal_seconds_ += nominal_seconds;
    return worker_.run(module, toolchain, patience);
  }

  /// For a run that several routes or sides share.
  const Observation& run_once(const std::string& module, double nominal_seconds = 0) {
    const auto known = shared_runs_.find(module);
    if (known != shared_runs_.end()) return known->second;
    return shared_runs_.emplace(module, run_module(module, nominal_seconds)).first->second;
  }

  void charge(double nominal_seconds) { nominal_seconds_ += nominal_seconds; }
  [[nodiscard]] const Target& target() const { return worker_.target(); }

 private:
  /// The examination with the stage "eager" before its routes, which is the same for all families.
  class Stages : public Runnable {
   public:
    explicit Stages(Examination& examination) : examination_(examination) {}

    std::optional<Verdict> declined_by(const Route& route) override;
    Terms terms(const Route& route) override;
    RunPtr run(const Route& route, const Request& request) override;
    Verdict restated(const Route& route, Verdict failure, size_t step) override;

   private:
    Examination& examination_;
  };

  Worker& worker_;
  Stages stages_;
  Trial trial_;
  std::map<std::string, Observation> shared_runs_;
  double nominal_seconds_ = 0;
};

}  // namespace torchrift
