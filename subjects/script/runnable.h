#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "executors/script_worker.h"
#include "trial/trial.h"

namespace torchrift::scripts {

struct RunSettings {
  /// For each run; 0 takes the worker's limit.
  int64_t seconds = 0;
  int seed = 0;
  Scrutiny scrutiny = Scrutiny::Full;
  /// When set, only the steps that have this label are compared.
  std::string only_label;
  /// Of its trial.
  Focus focus;
  bool has_stock_toolchain = false;
};

/// A user's script, as something that runs on a script worker. Its reference is the script with
/// nothing compiled. Each run happens once, when first needed.
class ScriptRunnable : public Runnable {
 public:
  ScriptRunnable(ScriptWorker& worker, std::string script, RunSettings settings = {});

  const ScriptRun& eager(const Variation& variation = {});
  const ScriptRun& up_to(const std::string& stage, Variation variation = {});
  /// Those that it goes through, in order.
  std::vector<const Route*> stages();

  Trial& trial() { return *trial_; }
  const Judgement& on(const std::string& stage) { return trial_->examine(stage_named(stage)); }
  /// So that the next verdict on the stage comes from a new run. Earlier judgements are gone.
  void forget(const std::string& stage);
  /// From now on its trial is of these layers alone. Earlier judgements are gone.
  void focus_on(Focus focus);

  Terms terms(const Route& route) override;
  Terms terms_of(const Route& route, const RunStep& step) override;
  RunPtr run(const Route& route, const Request& request) override;
  std::vector<const Route*> stages_below(const Route& route) override;
  std::vector<Submodule> layers(const Route& route, int calls) override;
  Verdict restated(const Route& route, Verdict failure, size_t step) override;

 private:
  void begin_trial();
  std::string last_real_stage(const std::string& stage);
  std::shared_ptr<const ScriptRun> run_script(ScriptRequest request);

  ScriptWorker& worker_;
  std::string script_;
  RunSettings settings_;
  std::optional<Trial> trial_;
  std::map<ScriptRequest, std::shared_ptr<const ScriptRun>> runs_;
};

}  // namespace torchrift::scripts
