#include "fuzz/explorer.h"

#include <fmt/format.h>

#include <algorithm>

#include "executors/builtin/machine.h"
#include "oracles/scrub.h"
#include "subjects/examination.h"
#include "support/clock.h"

namespace torchrift {
namespace {

/// With this many seconds unspent, a program need not reach something new to be compiled.
constexpr double kAmpleCredit = 10;
constexpr int64_t kFirstTurn = 7;

Case case_of(const Subject& program, const Verdict& verdict) {
  const std::string text = program.text();
  return {.family = program.family(),
          .symptom = verdict.symptom,
          .detail = verdict.evidence.detail,
          .original = text,
          .reduced = text};
}

void record_failure(Examined& report, const Subject& program, Examination& examination,
                    const Route& route) {
  report.discrepancy = case_of(program, examination.on(route));
  report.observed = examination.trial().examine(route).observed;
}

/// Whether a pass on this route leaves open nothing that the routes before it promise.
bool judges_all_of(const Subject& program, const Route& route) {
  const Terms terms = route.terms(program.options());
  return terms.keeps_autograd && terms.keeps_aliasing && terms.follows_state &&
         (terms.keeps_exception_types || !program.is_wrong_on_purpose());
}

bool is_implied(const Route& route, const Subject& program, Examination& examination) {
  return std::ranges::any_of(examination.trial().judgements(), [&](const auto& entry) {
    const Route& taken = route_named(entry.first);
    return entry.second.verdict.passed() && taken.includes == route.name &&
           judges_all_of(program, taken);
  });
}

bool shares_our_version(const Target& target) {
  return target.torch_version.substr(0, target.torch_version.find('+')) ==
         builtin::libtorch_version();
}

}  // namespace

Explorer::Explorer(Worker& worker, Reached& reached, const Selection& selection, bool is_counted)
    : worker_(worker), reached_(reached), is_counted_(is_counted) {
  for (const Route* route : selection.routes)
    (route->generates_code ? codegen_ : cheap_).push_back(route);
}

Depth Explorer::depth_for(const Subject& program) const {
  const auto is_taken = [&](const Route* route) { return program.takes(*route); };
  if (std::ranges::none_of(codegen_, is_taken)) return Depth::Cheap;
  if (std::ranges::none_of(cheap_, is_taken)) return Depth::Codegen;
  if (!has_credit(program.family())) return Depth::Cheap;
  const bool is_novel = reached_.novelty(hashed_features(program, Depth::Codegen)) > 0;
  return is_novel || credits_.at(program.family()) >= kAmpleCredit ? Depth::Codegen : Depth::Cheap;
}

bool Explorer::has_credit(const std::string& family) const {
  const auto credit = credits_.find(family);
  return credit != credits_.end() && credit->second >= 0;
}

bool Explorer::is_new(const Family& family, const std::string& feature) const {
  const bool is_compiled = !codegen_.empty() && (cheap_.empty() || has_credit(family.name));
  return !reached_.has(hashed_feature(feature, is_compiled ? Depth::Codegen : Depth::Cheap));
}

double Explorer::novelty(const Subject& program) const {
  return reached_.novelty(hashed_features(program, depth_for(program)));
}

void Explorer::collect_new_features(const Subject& program, Depth depth,
                                    std::vector<uint32_t>& found) {
  for (const std::vector<uint32_t>& features :
       {worker_.take_features(), hashed_features(program, depth)})
    std::ranges::copy(reached_.add(features), std::back_inserter(found));
}

std::vector<const Route*> Explorer::due_routes(const Subject& program,
                                               std::vector<const Route*> routes) {
  std::erase_if(routes, [&](const Route* route) { return !program.takes(*route); });
  if (routes.empty()) return routes;
  const auto period_of = [&](const Route* route) {
    return route->period * program.period_factor(*route);
  };
  const int64_t shortest = period_of(std::ranges::min(routes, {}, period_of));
  // Not at once, so that a campaign starts with the routes that find most for their time.
  std::erase_if(routes, [&](const Route* route) {
    const int64_t period = period_of(route) / shortest;
    return turns_[route]++ % period != kFirstTurn % period;
  });
  return routes;
}

Examined Explorer::examine(const Subject& program) {
  Examined report{.entry = {program.family(), program.text()}, .parts = program.parts()};
  const std::unique_ptr<Examination> owned = program.examination(worker_);
  Examination& examination = *owned;
  const auto clock = [&] { return is_counted_ ? examination.nominal_seconds() : now(); };
  const double started = clock();
  const Route* failed = nullptr;
  const auto take = [&](const std::vector<const Route*>& routes) {
    for (const Route* route : due_routes(program, routes)) {
      if (failed == nullptr && !is_implied(*route, program, examination) &&
          examination.on(*route).failed())
        failed = &examination.trial().locate(*route);
      // Its turns are too rare to lose one to a program that it declines.
      if (route->generates_code && (!examination.trial().judgements().contains(route->name) ||
                                    examination.on(*route).skipped()))
        --turns_[route];
    }
  };

  const Observation& eager = examination.eager();
  if (eager.outcome != Outcome::Returned && !program.is_wrong_on_purpose())
    report.invalid = fmt::format("{}: {}", eager.failure.type, scrub(eager.failure.message));
  if (shares_our_version(worker_.target())) {
    Verdict opinion = examination.second_opinion();
    opinion.symptom.stage = "builtin";
    if (!report.invalid.empty()) opinion.evidence.detail = report.invalid;
    if (opinion.failed() || (!report.invalid.empty() && program.needs() != "cuda"))
      report.dispute = case_of(program, opinion);
  }
  if (!report.invalid.empty()) {
    // What an older target lacks would stay new for good, and be chosen for every program.
    for (const Depth depth : {Depth::Cheap, Depth::Codegen})
      reached_.add(hashed_features(program, depth));
    return report;
  }

  if (depth_for(program) == Depth::Codegen) {
    const double before = clock();
    take(codegen_);
    collect_new_features(program, Depth::Codegen, report.entry.features);
    report.costs.codegen = clock() - before;
  }
  take(cheap_);
  collect_new_features(program, Depth::Cheap, report.entry.features);
  report.costs.cheap = clock() - started - report.costs.codegen;
  credits_[program.family()] +=
      family_named(program.family()).codegen_appetite * report.costs.cheap - report.costs.codegen;

  for (const auto& [route, judgement] : examination.trial().judgements()) {
    const Verdict& verdict = judgement.verdict;
    report.results[route] =
        verdict.skipped() ? verdict.reason : (verdict.passed() ? "pass" : "fail");
  }
  if (failed != nullptr) {
    record_failure(report, program, examination, *failed);
    if (const std::optional<Pairing> pairing = program.restated(*failed)) {
      const std::unique_ptr<Examination> again = pairing->program->examination(worker_);
      if (again->on(*pairing->route).failed())
        record_failure(report, *pairing->program, *again, again->trial().locate(*pairing->route));
    }
  }
  // Its mutants would mostly show the same fault again.
  if (failed != nullptr || program.is_wrong_on_purpose()) report.entry.features.clear();
  return report;
}

}  // namespace torchrift
