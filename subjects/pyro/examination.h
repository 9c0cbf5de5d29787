#pragma once

#include "program/pyro/model.h"
#include "subjects/examination.h"
#include "subjects/pyro/queries.h"

namespace torchrift::pyro {

/// Compares what Pyro answers on each route with brute force.
class ModelExamination : public Examination {
 public:
  ModelExamination(Worker& worker, Model model) : Examination(worker), model_(std::move(model)) {}

  /// Whether the emitted model has the densities that brute force works with.
  Verdict second_opinion() override;

  std::optional<Verdict> declined_by(const Route& route) override;
  Terms terms(const Route&) override { return {.keeps_aliasing = false}; }
  RunPtr run(const Route& route, const Request& request) override;
  Verdict restated(const Route& route, Verdict failure, size_t step) override;

 private:
  [[nodiscard]] std::string eager_module() const override;
  const std::optional<Query>& query_on(const Route& route);
  const Observation& answer_to(const Query& query, const Route& route);
  bool needs_markov(const Verdict& failure, const Route& route);

  std::map<std::string, std::optional<Query>> queries_;
  Model model_;
};

}  // namespace torchrift::pyro
