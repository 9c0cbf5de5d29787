#pragma once

#include <functional>

#include "subjects/examination.h"
#include "subjects/flow/scripts.h"

namespace torchrift::flow {

/// Holds a flow to the laws of probability in eager, and compares the other routes with eager.
class FlowExamination : public Examination {
 public:
  FlowExamination(Worker& worker, Flow flow) : Examination(worker), flow_(std::move(flow)) {}

  /// Whether each layer returns the shape that the generator worked with.
  Verdict second_opinion() override;

  std::optional<Verdict> declined_by(const Route& route) override;
  Terms terms(const Route& route) override;
  [[nodiscard]] bool is_continuous() const override { return true; }
  RunPtr run(const Route& route, const Request& request) override;
  Verdict restated(const Route& route, Verdict failure, size_t step) override;

 private:
  [[nodiscard]] std::string eager_module() const override;
  bool is_saturated_in_eager();
  bool is_saturated_in(const Law& law, const Route& route);
  Observation run_law(const Law& law, const Route& route, const Request& request);
  Observation run_passage(const Route& route, const Request& request);
  bool draws_other_numbers(const Route& route);

  Flow flow_;
};

}  // namespace torchrift::flow
