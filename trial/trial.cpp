#include "trial/trial.h"

#include "trial/side_by_side.h"

namespace torchrift {
namespace {

bool is_wrong_result(const Verdict& verdict) {
  return verdict.failed() && is_silent(verdict.symptom.kind);
}

/// What is left of a difference once its suspected cause is taken away.
Judgement without_cause(const Judgement& first, Judgement again, const char* cause) {
  if (again.verdict.is_sound()) {
    again.verdict = Verdict::excused(cause);
    again.step = first.step;
  }
  return again;
}

}  // namespace

bool differ_alike(const Verdict& a, const Verdict& b) {
  if (a.result != b.result) return false;
  return a.skipped() || (is_wrong_result(a) && is_wrong_result(b)) ||
         (a.symptom.kind == b.symptom.kind && a.symptom.type == b.symptom.type);
}

std::vector<const Route*> Runnable::stages_below(const Route& route) {
  std::vector<const Route*> stages;
  stages.reserve(route.builds_on.size());
  for (const std::string& name : route.builds_on) stages.push_back(&route_named(name));
  return stages;
}

const Judgement& Trial::examine(const Route& route) {
  if (const auto known = judgements_.find(route.name); known != judgements_.end())
    return known->second;
  Judgement judgement = judge(route);
  if (judgement.verdict.failed()) {
    judgement.verdict = runnable_.restated(route, std::move(judgement.verdict),
                                           static_cast<size_t>(judgement.step));
  }
  judgement.verdict.symptom.stage = route.name;
  return judgements_[route.name] = std::move(judgement);
}

Judgement Trial::judge(const Route& route) {
  if (std::optional<Verdict> refusal = runnable_.declined_by(route)) return {std::move(*refusal)};
  const size_t all_probes = runnable_.is_continuous() ? kProbesOfContinuous : kProbes;
  const size_t probes = scrutiny_ == Scrutiny::Full ? all_probes : 1;
  const auto compare = [&](Variation variation) {
    Finished result = side_by_side(runnable_, route, variation, probes);
    if (!result.needs_whole_values) return result;
    variation.is_whole = true;
    return side_by_side(runnable_, route, variation, probes);
  };

  Finished first = compare(base_);
  if (first.draws_other_numbers || first.may_skip_a_rounding) {
    Variation variation = first.judgement.variation;
    variation.matches_eager = true;
    Finished matched = compare(variation);
    const bool has_same_fault =
        first.may_skip_a_rounding && matched.judgement.verdict.failed() &&
        matched.judgement.step == first.judgement.step &&
        matched.judgement.verdict.symptom == first.judgement.verdict.symptom;
    // A reproducer is plainer without the settings.
    if (!has_same_fault) {
      matched.judgement = without_cause(
          first.judgement, std::move(matched.judgement),
          first.draws_other_numbers
              ? "Inductor draws its own random numbers; with fallback_random it agrees"
              : "fused code skips a half-precision rounding; with emulate_precision_casts it "
                "agrees");
      first = std::move(matched);
    }
  }
  if (!first.judgement.verdict.failed() || !first.asks_if_compiled) return first.judgement;

  Variation variation = first.judgement.variation;
  variation.answers_as_compiled = true;
  Finished told = compare(variation);
  constexpr const char* kOnPurpose = "it asks whether it is being compiled, and differs on purpose";
  // What is meant for a compiler may not run in eager at all.
  const Verdict& verdict = told.judgement.verdict;
  if (verdict.failed() && verdict.symptom.kind == Kind::MissingException &&
      first.judgement.verdict.symptom.kind != Kind::MissingException)
    told.judgement.verdict = Verdict::pass();
  if (!told.judgement.verdict.is_sound() && !is_wrong_result(told.judgement.verdict))
    return first.judgement;
  return without_cause(first.judgement, std::move(told.judgement), kOnPurpose);
}

const Route& Trial::locate(const Route& route, Likeness likeness) {
  const Verdict& own = examine(route).verdict;
  for (const Route* earlier : runnable_.stages_below(route)) {
    const Verdict& verdict = examine(*earlier).verdict;
    if (likeness == Likeness::AnyFailure ? verdict.failed() : differ_alike(verdict, own))
      return locate(*earlier, likeness);
  }
  return route;  // NOLINT(bugprone-return-const-ref-from-parameter): routes are static
}

}  // namespace torchrift
