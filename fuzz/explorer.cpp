#include "fuzz/explorer.h"

#include <fmt/format.h>

#include <algorithm>

#include "executors/builtin/machine.h"
#include "fuzz/schedule.h"
#include "oracles/scrub.h"
#include "subjects/examination.h"
#include "support/clock.h"
#include "support/text.h"

namespace torchrift {
namespace {

/// With this many seconds unspent, a program need not reach something new to be compiled.
constexpr double kAmpleCredit = 10;
/// As much as if half of the program were new.
constexpr double kUntriedSituation = 0.5;
/// Of the features of a program whose results were not compared. One of them was in the way, and
/// must not stay new for good; the others have not had their try.
constexpr double kSpentUnseen = 0.35;
constexpr size_t kMostPartsInAPackage = 10;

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
    return entry.second.verdict.passed() && taken.spares.contains(route.name) &&
           judges_all_of(program, taken);
  });
}

/// A program, and the forms of it that routes get in its place, each with its examination.
class Forms {
 public:
  struct Form {
    SubjectPtr steered;
    const Subject& program;
    std::unique_ptr<Examination> examination;
  };

  Forms(Worker& worker, const Subject& drawn, const std::vector<Avoided>& avoided)
      : worker_(worker), drawn_(drawn), avoided_(avoided) {}

  Form& for_route(const Route& route) {
    const SubjectPtr steered = steered_away(drawn_, route, avoided_);
    const Subject& program = steered ? *steered : drawn_;
    const std::string key = steered ? steered->text() : "";
    if (!forms_.contains(key))
      forms_.emplace(key, Form{steered, program, program.examination(worker_)});
    return forms_.at(key);
  }

  /// The part of a failed form that fails alike by itself, which is cheaper to locate and to
  /// reduce. Null when there is none.
  const Form* narrowed(const Form& whole, const Route& route) {
    const Verdict& verdict = whole.examination->on(route);
    const SubjectPtr part = whole.program.narrowed(verdict);
    if (!part) return nullptr;
    const Verdict& own =
        part_.emplace(Form{part, *part, part->examination(worker_)}).examination->on(route);
    return own.failed() && own.symptom == verdict.symptom ? &*part_ : nullptr;
  }

  [[nodiscard]] double nominal_seconds() const {
    double total = part_ ? part_->examination->nominal_seconds() : 0;
    for (const auto& [text, form] : forms_) total += form.examination->nominal_seconds();
    return total;
  }

  [[nodiscard]] Tracing tracing() const {
    for (const auto& [text, form] : forms_) {
      if (Tracing own = form.examination->tracing(); own.drawn > 0) return own;
    }
    return {};
  }

  /// By route: "pass", "fail", or the reason for a skip.
  [[nodiscard]] std::map<std::string, std::string> results() const {
    std::map<std::string, std::string> all;
    for (const auto& [text, form] : forms_) {
      for (const auto& [route, judgement] : form.examination->trial().judgements()) {
        const Verdict& verdict = judgement.verdict;
        if (verdict.failed()) all[route] = "fail";
        if (route != kEagerStage) all.emplace(route, verdict.skipped() ? verdict.reason : "pass");
      }
    }
    return all;
  }

 private:
  Worker& worker_;
  const Subject& drawn_;
  const std::vector<Avoided>& avoided_;
  std::map<std::string, Form> forms_;
  std::optional<Form> part_;
};

bool shares_our_version(const Target& target) {
  return target.torch_version.substr(0, target.torch_version.find('+')) ==
         builtin::libtorch_version();
}

}  // namespace

Explorer::Explorer(Worker& worker, Reached& reached, const Selection& selection, bool is_counted)
    : worker_(worker), reached_(reached), is_counted_(is_counted) {
  for (const Route* route : selection.routes)
    (route->generates_code ? codegen_ : cheap_).push_back(route);
  std::ranges::stable_sort(codegen_, std::greater{},
                           [](const Route* route) { return route->spares.size(); });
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

double Explorer::rarity(const Family& family, const std::string& feature) const {
  const bool is_compiled = !codegen_.empty() && (cheap_.empty() || has_credit(family.name));
  return reached_.rarity_of(hashed_feature(feature, is_compiled ? Depth::Codegen : Depth::Cheap));
}

double Explorer::novelty(const Subject& program) const {
  const Depth depth = depth_for(program);
  double untried = 0;
  for (const auto& [name, weight] : program.situations())
    untried += reached_.has(hashed_feature(name, depth)) ? 0 : weight;
  return (reached_.rarity(hashed_features(program.paths(), depth)) +
          kWeightOfKernels * reached_.rarity(hashed_features(program, depth)) +
          kUntriedSituation * untried) /
         program.dearness();
}

void Explorer::collect_new_features(const Subject& program, Depth depth, double share,
                                    std::vector<uint32_t>& found) {
  std::vector<uint32_t> own = hashed_features(program, depth);
  Rng rng(stable_hash(program.text()));
  std::erase_if(own, [&](uint32_t) { return !rng.chance(share); });
  for (const std::vector<uint32_t>& features : {worker_.take_features(), own})
    std::ranges::copy(reached_.add(features), std::back_inserter(found));
}

std::vector<const Route*> Explorer::due_routes(const Subject& program,
                                               std::vector<const Route*> routes) {
  std::erase_if(routes, [&](const Route* route) { return !program.takes(*route); });
  if (routes.empty()) return routes;
  // An optimized build takes twice as long for a fan, so such a route waits for a smaller program.
  if (!std::ranges::all_of(routes, builds_packages) &&
      program.parts().size() > kMostPartsInAPackage)
    std::erase_if(routes, builds_packages);
  const auto period_of = [&](const Route* route) {
    return route->period * program.period_factor(*route);
  };
  const int64_t shortest = period_of(std::ranges::min(routes, {}, period_of));
  // Not at once, so that a campaign starts with the routes that find most for their time.
  std::erase_if(routes, [&](const Route* route) {
    const int64_t period = period_of(route) / shortest;
    return turns_[route]++ % period != period / 2;
  });
  return routes;
}

Examined Explorer::examine(const Subject& program) {
  Examined report{.entry = {program.family(), program.text()}, .parts = program.parts()};
  Forms forms(worker_, program, avoided_);
  const auto clock = [&] { return is_counted_ ? forms.nominal_seconds() : now(); };
  const double started = clock();
  // What else the program has was not judged, so it stays new.
  const Subject* judged = &program;
  const auto record = [&](const Forms::Form& whole, const Route& route) {
    const Forms::Form* part = forms.narrowed(whole, route);
    if (part != nullptr) judged = &part->program;
    const Forms::Form& form = part != nullptr ? *part : whole;
    const Route& first = form.examination->trial().locate(route);
    record_failure(report, form.program, *form.examination, first);
    report.discrepancy->original = whole.program.text();
    if (first.name == kEagerStage) return;
    if (const std::optional<Pairing> pairing = form.program.restated(first)) {
      const std::unique_ptr<Examination> again = pairing->program->examination(worker_);
      if (again->on(*pairing->route).failed())
        record_failure(report, *pairing->program, *again, again->trial().locate(*pairing->route));
    }
  };
  bool is_compared = false;
  const auto take = [&](const std::vector<const Route*>& routes) {
    for (const Route* route : due_routes(program, routes)) {
      const Forms::Form& form = forms.for_route(*route);
      const bool is_taken = !report.discrepancy && !is_implied(*route, program, *form.examination);
      const Verdict verdict = is_taken ? form.examination->on(*route) : Verdict::not_tried("");
      if (verdict.failed() || verdict.passed())
        report.operator_calls[route->name] = form.examination->operator_calls(*route);
      is_compared |= verdict.is_sound() || (verdict.failed() && is_silent(verdict.symptom.kind));
      if (verdict.failed()) record(form, *route);
      // Its turns are too rare to lose one to a program that it declines.
      if (route->generates_code && verdict.skipped()) --turns_[route];
      watch_.note(worker_, *route, verdict);
    }
  };

  const Route& in_eager = route_named(kEagerStage);
  const Forms::Form& plain = forms.for_route(in_eager);
  Examination& examination = *plain.examination;
  if (examination.on(in_eager).failed()) {
    record(plain, in_eager);
    report.results = forms.results();
    report.costs.cheap = clock() - started;
    return report;
  }
  const Observation& eager = examination.eager();
  if (eager.outcome != Outcome::Returned && !program.may_raise(eager.failure))
    report.invalid = fmt::format("{}: {}", eager.failure.type, scrub(eager.failure.message));
  if (shares_our_version(worker_.target())) {
    Verdict opinion = examination.second_opinion();
    opinion.symptom.stage = "builtin";
    if (!report.invalid.empty()) opinion.evidence.detail = report.invalid;
    if (opinion.failed() || (!report.invalid.empty() && program.needs() != "cuda"))
      report.dispute = case_of(plain.program, opinion);
  }
  if (!report.invalid.empty()) {
    // What an older target lacks would stay new for good, and be chosen for every program.
    for (const Depth depth : {Depth::Cheap, Depth::Codegen})
      reached_.exhaust(hashed_features(program, depth));
    return report;
  }

  if (depth_for(program) == Depth::Codegen) {
    const double before = clock();
    take(codegen_);
    collect_new_features(*judged, Depth::Codegen, is_compared ? 1 : kSpentUnseen,
                         report.entry.features);
    report.costs.codegen = clock() - before;
  }
  take(cheap_);
  collect_new_features(*judged, Depth::Cheap, 1, report.entry.features);
  report.costs.cheap = clock() - started - report.costs.codegen;
  credits_[program.family()] +=
      family_named(program.family()).codegen_appetite * report.costs.cheap -
      std::min(report.costs.codegen, kMostSecondsCharged);

  report.results = forms.results();
  report.tracing = forms.tracing();
  // A trace takes a plainer program, and a cheap route says nothing of generated code.
  const auto takes_it_whole = [](const Route* route) {
    return route->runs_programs() && !route->terms({}).needs_module;
  };
  const bool needs_code = std::ranges::any_of(codegen_, takes_it_whole);
  const auto has_held = [&](const auto& entry) {
    const Route& route = route_named(entry.first);
    return entry.second.verdict.is_sound() && takes_it_whole(&route) &&
           (route.generates_code || !needs_code);
  };
  if (!report.discrepancy && std::ranges::any_of(examination.trial().judgements(), has_held))
    report.held = plain.program.conditions();
  // Its mutants would mostly show the same fault again.
  if (report.discrepancy || program.is_wrong_on_purpose()) report.entry.features.clear();
  return report;
}

}  // namespace torchrift
