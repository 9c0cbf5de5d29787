#pragma once

#include "program/program.h"
#include "subjects/examination.h"
#include "subjects/programs/passage.h"

namespace torchrift {

/// Compares each route with the target's eager run of the same program.
class ProgramExamination : public Examination {
 public:
  ProgramExamination(Worker& worker, Program program)
      : Examination(worker), program_(std::move(program)) {}

  Verdict second_opinion() override;
  int64_t operator_calls(const Route& route) override;
  [[nodiscard]] std::string eager_reproducer(const Verdict& verdict) const override;

  std::optional<Verdict> declined_by(const Route& route) override;
  Terms terms(const Route& route) override { return passage_on(route).terms; }
  RunPtr run(const Route& route, const Request& request) override;
  Verdict restated(const Route& route, Verdict failure, size_t step) override;

 private:
  [[nodiscard]] std::string eager_module() const override;
  const Passage& passage_on(const Route& route);
  RunPtr run_under_instrument(const Passage& passage, const Request& request);

  Program program_;
  std::map<std::string, Passage> passages_;
};

}  // namespace torchrift
