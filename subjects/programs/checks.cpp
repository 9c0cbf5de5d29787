#include "subjects/programs/checks.h"

#include <algorithm>
#include <cmath>

#include "executors/builtin/run.h"
#include "oracles/noise.h"
#include "program/python/scripts.h"
#include "subjects/programs/passage.h"

namespace torchrift {
namespace {

using python::Check;

Check::Aspect aspect_of(Kind kind) {
  switch (kind) {
    case Kind::Aliasing:
      return Check::Aspect::Aliasing;
    case Kind::RequiresGrad:
      return Check::Aspect::RequiresGrad;
    case Kind::Hang:
      return Check::Aspect::Finishes;
    case Kind::Memory:
      return Check::Aspect::FitsMemory;
    case Kind::Crash:
    case Kind::Exception:
      return Check::Aspect::Runs;
    case Kind::MissingException:
    case Kind::ExceptionType:
      return Check::Aspect::RaisesAlike;
    default:
      return Check::Aspect::Values;
  }
}

void set_tolerance(Check& check, const std::optional<Tolerance>& tolerance) {
  if (!tolerance) return;
  check.rtol = tolerance->relative;
  check.atol = tolerance->absolute;
}

}  // namespace

Check check_for(const Verdict& verdict) {
  const Evidence& evidence = verdict.evidence;
  Check check{.aspect = aspect_of(verdict.symptom.kind),
              .step = evidence.step,
              .expression = evidence.name,
              .second_expression = evidence.second_name,
              .equal_nan = evidence.eager_has_nan,
              .limit = evidence.limit};
  set_tolerance(check, evidence.tolerance);
  if (!evidence.expression.empty()) {
    check.aspect = Check::Aspect::Equality;
    check.expression = evidence.expression;
  }
  return check;
}

std::string reproducer_for(const Program& program, const Route& route, const Verdict& verdict) {
  const Passage passage(program, route);
  Check check = check_for(verdict);
  check.any_exception = !passage.terms.keeps_exception_types;
  return python::reproducer(passage.program(), passage.compilation(), check);
}

std::optional<std::string> self_checking_script_for(const Program& original, const Route& route) {
  const Passage passage(original, route);
  if (!passage.adapted.program || original.is_wrong || is_for_target(original)) return std::nullopt;
  const Program& program = passage.program();
  References references(std::bind_front(builtin::reference_for, std::cref(program)));
  std::vector<Check> checks;
  const Observation expected = passage.comparable(builtin::run(program).observation);
  for (const Snapshot& snapshot : expected.snapshots) {
    Check check{.step = snapshot.step,
                .expression = snapshot.name,
                .equal_nan = snapshot.elements.has_nan()};
    set_tolerance(check, tolerance_for_rounding(snapshot, references));
    if (std::isinf(check.atol.value_or(0))) return std::nullopt;
    checks.push_back(check);
  }
  const Terms& terms = passage.terms;
  const python::Scrutiny scrutiny{terms.keeps_aliasing && !terms.batches_siblings,
                                  terms.keeps_autograd, limit_texts(terms.demands)};
  return python::self_checking_script(program, passage.compilation(uses_half_precision(program)),
                                      checks, scrutiny);
}

}  // namespace torchrift
