#pragma once

#include <map>
#include <memory>
#include <string>

#include "subjects/examination.h"
#include "subjects/network/passage.h"
#include "subjects/script/runnable.h"

namespace torchrift::network {

/// Each route's script is judged as `check` judges a user's.
class NetworkExamination : public Examination {
 public:
  NetworkExamination(Worker& worker, Network network);

  const Observation& eager() override;
  Verdict second_opinion() override { return Verdict::not_tried("only the target runs a model"); }
  [[nodiscard]] std::string eager_reproducer(const Verdict& verdict) const override;
  ScriptResult run_reproducer(const std::string& script, bool needs_a_new_process) override;
  std::vector<Submodule> guilty_layers(const Route& route) override;

  std::optional<Verdict> declined_by(const Route& route) override;
  Terms terms(const Route& route) override;
  RunPtr run(const Route& route, const Request& request) override;
  std::vector<Submodule> layers(const Route& route, int calls) override;
  Verdict restated(const Route& route, Verdict failure, size_t step) override;

 protected:
  [[nodiscard]] std::string eager_module() const override;

 private:
  ScriptWorker& script_worker();
  scripts::ScriptRunnable& script_for(const Route& route);

  Worker& owner_;
  Network network_;
  std::map<std::string, std::unique_ptr<scripts::ScriptRunnable>> scripts_;
};

}  // namespace torchrift::network
