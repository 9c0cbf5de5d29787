#include "fuzz/health.h"

#include <fmt/format.h>

#include <random>

#include "program/text.h"
#include "subjects/examination.h"
#include "subjects/programs/subject.h"
#include "support/error.h"
#include "support/text.h"

namespace torchrift {
namespace {

constexpr int kErrorsOfASurge = 3;

bool is_error(const Verdict& verdict) {
  if (verdict.symptom.type == "KernelFault") return false;  // the kernel was built, and has run
  return verdict.result == Verdict::Result::Broken ||
         (verdict.failed() && !is_silent(verdict.symptom.kind));
}

}  // namespace

void require_working(Worker& worker, const Route& route, Toolchain toolchain) {
  // Another vendor's compiler that fails on everything is a finding for that vendor.
  if (!route.runs_programs() || route.is_foreign) return;
  const SubjectPtr program = subject_of(parse_program(fmt::format(
      "family tensor {} {} inputs {{ v0: float32[3] = arange() }} "
      "function {{ v1: float32[3] = add(v0, {}) return(v1) }} scenario {{ call() }}",
      toolchain == Toolchain::Stock ? "option stock_toolchain" : "",
      worker.has_module("cuda") ? "option cuda" : "", std::random_device()() % 1'000'000)));
  const auto examination = program->examination(worker);
  const Verdict& verdict = examination->on(route);
  // Its lines are still new to the campaign.
  worker.take_features();
  worker.replace_child();
  if (!is_error(verdict)) return;
  throw UserError(printable(fmt::format("the route {} cannot run even x + 1 on this machine: {}",
                                        route.name, explanation_of(verdict))));
}

void Watch::note(Worker& worker, const Route& route, const Verdict& verdict) {
  int& errors = errors_[&route];
  if (verdict.is_sound()) errors = 0;
  if (!is_error(verdict)) return;
  if (++errors < kErrorsOfASurge && verdict.result != Verdict::Result::Broken) return;
  errors = 0;
  require_working(worker, route);
}

}  // namespace torchrift
