#pragma once

#include <map>

#include "subjects/examination.h"
#include "subjects/language/passage.h"

namespace torchrift::language {

/// CPython in the target is the reference.
class LanguageExamination : public Examination {
 public:
  LanguageExamination(Worker& worker, Program program)
      : Examination(worker), program_(std::move(program)) {}

  Verdict second_opinion() override { return Verdict::not_tried("only the target runs Python"); }
  [[nodiscard]] Tracing tracing() const override { return tracing_; }

  std::optional<Verdict> declined_by(const Route& route) override;
  Terms terms(const Route& route) override { return passage_on(route).terms; }
  RunPtr run(const Route& route, const Request& request) override;
  Verdict restated(const Route& route, Verdict failure, size_t step) override;

 protected:
  [[nodiscard]] std::string eager_module() const override;

 private:
  const Passage& passage_on(const Route& route);
  const Observation& reference_for(const Passage& passage);

  Program program_;
  std::map<std::string, Passage> passages_;
  Tracing tracing_;
};

}  // namespace torchrift::language
