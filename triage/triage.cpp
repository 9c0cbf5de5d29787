#include "triage/triage.h"

#include <algorithm>

#include "executors/builtin/fatal.h"
#include "oracles/oracles.h"
#include "program/text.h"
#include "subjects/examination.h"
#include "subjects/families.h"
#include "support/text.h"
#include "triage/cause.h"
#include "triage/confirmation.h"
#include "triage/extent.h"

namespace torchrift {
namespace {

using Outcome = TriageResult::Outcome;

constexpr double kNominalScriptSeconds = 3;

class Inquiry {
 public:
  Inquiry(Worker& worker, const Case& item, const std::vector<Finding>& known,
          const TriageHooks& hooks)
      : worker_(worker),
        symptom_(item.symptom),
        route_(route_named(item.symptom.stage)),
        known_(known),
        hooks_(hooks) {}

  TriageResult run(SubjectPtr program) {
    worker_.replace_child();
    if (join_known(program)) return result_;
    if (may_disguise_a_known(*program)) {
      if (SubjectPtr plainer = undisguised(*program)) return run(std::move(plainer));
    }
    program = beyond_known(std::move(program));
    if (!shows_symptom(program)) return unconfirmed("it does not repeat in a new fork");
    result_.lines_before = count_nonblank_lines(result_.finding.reproducer);

    bool is_known = false;
    const reducer::Reduction<SubjectPtr> reduction =
        program->reduce({.is_interesting =
                             [this](const SubjectPtr& candidate) {
                               return !falls_into_a_known(*candidate) && shows_symptom(candidate);
                             },
                         .should_stop = [&] { return is_known || hooks_.should_stop(); },
                         .on_progress =
                             [&](const SubjectPtr& smaller) {
                               if (has_stored_symptom_) hooks_.on_progress(smaller->text());
                               is_known = has_become_a_known(*smaller);
                             }});
    result_.queries = reduction.queries;
    if (is_known) return result_;
    result_.outcome = reduction.is_complete ? Outcome::Reduced : Outcome::Paused;
    if (!reduction.is_complete || join_known(reduction.program)) return result_;
    const std::unique_ptr<Examination> examination = reduction.program->examination(worker_);
    name_layers(result_.finding, examination->guilty_layers(route_));
    if (has_known_id(*reduction.program)) return result_;
    if (SubjectPtr plainer = undisguised(*reduction.program)) return run(std::move(plainer));
    if (SubjectPtr parts = in_plain_operators(*reduction.program)) return run(std::move(parts));

    result_.nominal_seconds += kNominalScriptSeconds;
    // A crash, a hang or a blow-up may depend on where memory lies.
    const bool needs_a_new_process = !is_silent(symptom_.kind) && symptom_.kind < Kind::Exception;
    const std::string& script = result_.finding.reproducer;
    if (!shows(examination->run_reproducer(script, needs_a_new_process), symptom_,
               result_.observed.other.failure))
      return unconfirmed("its reproducer does not fail alike in a fresh process");
    if (!is_silent(symptom_.kind)) hooks_.require_working(route_);
    // Each try of a hang or a blow-up would take the whole limit.
    if (may_have_a_culprit(route_) && symptom_.kind != Kind::Hang && symptom_.kind != Kind::Memory)
      name_culprit(result_.finding, examination->culprit(route_));
    result_.nominal_seconds += examination->nominal_seconds();
    if (join_by_culprit(*reduction.program)) return result_;
    try_other_stages(*reduction.program);
    Extent& extent = result_.finding.essentials.extent;
    const std::string beside = extent.beside;
    extent = measured(*reduction.program, result_.finding);
    extent.beside = beside;
    return result_;
  }

 private:
  Extent measured(const Subject& reduced, const Finding& finding) {
    MeasuredExtent result = measure_extent(worker_, reduced, finding);
    result_.nominal_seconds += result.nominal_seconds;
    return std::move(result.extent);
  }

  /// A finding from before there were extents gets its own when it is first needed.
  void give_an_extent(Finding& finding) {
    if (finding.essentials.extent.is_measured || finding.essentials.operators.empty()) return;
    try {
      finding.essentials.extent = result_.extents[finding.id] =
          measured(*parse_subject(finding.reduced), finding);
    } catch (const ParseError&) {  // NOLINT(bugprone-empty-catch): it keeps taking all its cases
    }
  }

  /// Whether the program has a known finding's symptom and parts, wherever they lie.
  bool resembles(const Essentials& parts, Finding& finding) {
    if (!may_share_cause(finding, symptom_, parts)) return false;
    if (!identifies_cause(symptom_)) give_an_extent(finding);
    return true;
  }

  /// As when an operator has given way to a plainer relative. To go on would only shrink its data.
  bool has_become_a_known(const Subject& program) {
    const auto known = std::ranges::find(known_, result_.finding.id, &Finding::id);
    if (known == known_.end() || !program.lies_in(known->essentials)) return false;
    result_.outcome = Outcome::Duplicate;
    result_.finding = *known;
    return true;
  }

  /// Whether a stand-in would give the symptom by a known fault of its own.
  [[nodiscard]] bool spoils_a_stand_in(const Finding& known) const {
    return known.symptom.kind == Kind::Value && is_alike(symptom_, known.symptom) &&
           !known.essentials.extent.own.empty() && known.essentials.traits.empty();
  }

  /// Reducing such a program would take long, and only lead to the disguise.
  [[nodiscard]] bool may_disguise_a_known(const Subject& program) const {
    const SubjectPtr plainer =
        symptom_.kind == Kind::Value ? program.undisguised(symptom_.kind) : nullptr;
    return plainer && std::ranges::any_of(known_, [&](const Finding& known) {
             return spoils_a_stand_in(known) && has_all(all_parts_of(*plainer), known.essentials) &&
                    plainer->lies_in(known.essentials);
           });
  }

  /// Reduction must not lead a case into a known finding that it does not need, as it would by
  /// choosing the plainest dtype or operator.
  SubjectPtr beyond_known(SubjectPtr program) {
    for (Finding& finding : known_) {
      const bool lies_beside =
          resembles(all_parts_of(*program), finding) &&
          !finding.essentials.extent.excluded(program->facets(finding.essentials)).empty();
      if (!lies_beside &&
          (!spoils_a_stand_in(finding) || program->has_a_relative_of(finding.essentials)))
        continue;
      if (program->lies_in(finding.essentials)) {
        const SubjectPtr rest = program->without(finding.essentials);
        if (!rest || rest->lies_in(finding.essentials) || !shows_symptom(rest)) continue;
        program = rest;
      }
      outside_.push_back(&finding);
    }
    return program;
  }

  [[nodiscard]] bool falls_into_a_known(const Subject& program) const {
    return std::ranges::any_of(outside_, [&](const Finding* finding) {
      return has_all(all_parts_of(program), finding->essentials) &&
             program.lies_in(finding->essentials);
    });
  }

  /// A fault that stays the same to the last bit when an operator is written out lies in its parts.
  SubjectPtr in_plain_operators(const Subject& reduced) {
    const std::vector<Snapshot> wrong = result_.observed.other.snapshots;
    for (SubjectPtr& form : wrong.empty() ? std::vector<SubjectPtr>{} : reduced.written_out()) {
      const auto examination = form->examination(worker_);
      const Judgement& judgement = examination->trial().examine(route_);
      result_.nominal_seconds += examination->nominal_seconds();
      if (!judgement.verdict.failed() || !is_alike(judgement.verdict.symptom, symptom_) ||
          !std::ranges::equal(judgement.observed.other.snapshots, wrong, is_identical))
        continue;
      outside_.clear();
      return std::move(form);
    }
    return nullptr;
  }

  /// A gradient or an error may only reflect a wrong value, and a wrong value an exception that was
  /// caught. When the program shows that without its disguise, it becomes the symptom.
  SubjectPtr undisguised(const Subject& reduced) {
    SubjectPtr other = hooks_.keeps_symptom ? nullptr : reduced.undisguised(symptom_.kind);
    if (!other) return nullptr;
    const auto examination = other->examination(worker_);
    const Verdict& verdict = examination->on(route_);
    result_.nominal_seconds += examination->nominal_seconds();
    const Kind kind = verdict.symptom.kind;
    const bool may_be_an_error =
        symptom_.kind == Kind::Value || symptom_.kind == Kind::ExceptionType;
    const bool is_plainer = kind == Kind::Value || (may_be_an_error && !is_silent(kind));
    if (!verdict.failed() || !is_plainer || &examination->trial().locate(route_) != &route_)
      return nullptr;
    symptom_ = verdict.symptom;
    has_stored_symptom_ = false;
    outside_.clear();
    return other;
  }

  /// A program outside the extent of the finding with its id gets another.
  bool has_known_id(const Subject& reduced) {
    while (true) {
      const auto known = std::ranges::find(known_, result_.finding.id, &Finding::id);
      if (known == known_.end()) return false;
      if (identifies_cause(symptom_) || reduced.lies_in(known->essentials)) return true;
      set_beside(result_.finding, *known,
                 known->essentials.extent.excluded(reduced.facets(known->essentials)));
    }
  }

  bool join_by_culprit(const Subject& reduced) {
    if (!result_.finding.essentials.extent.beside.empty()) return false;
    const auto known = std::ranges::find_if(known_, [&](const Finding& finding) {
      return has_the_same_cure(finding, result_.finding) &&
             finding.essentials.extent.excluded(reduced.facets(finding.essentials)).empty();
    });
    if (known == known_.end()) return false;
    result_.outcome = Outcome::Duplicate;
    result_.finding = *known;
    return true;
  }

  /// For the finding's ablation. A route that generates code takes part only when it is implicated.
  void try_other_stages(const Subject& program) {
    if (route_.name == kEagerStage) return;
    const auto examination = program.examination(worker_);
    auto& stages = result_.finding.stages;
    for (const Route& route : routes()) {
      const bool is_implicated = std::ranges::count(route_.builds_on, route.name) > 0;
      if (&route == &route_) {
        stages.emplace_back(route.name, "differs");
      } else if ((is_implicated || (!route.generates_code && route.family == route_.family)) &&
                 program.takes(route) && (route.needs.empty() || worker_.has_module(route.needs))) {
        const Verdict& verdict = examination->on(route);
        const char* comparison = verdict.failed() ? "differs" : "agrees";
        stages.emplace_back(route.name, verdict.skipped() ? verdict.reason : comparison);
      }
    }
    if (route_.is_foreign) stages.emplace_back(route_.name, "differs");
    result_.nominal_seconds += examination->nominal_seconds();
  }

  /// On success, the result describes this program.
  bool shows_symptom(const SubjectPtr& program) {
    const auto examination = program->examination(worker_);
    const Verdict& verdict = examination->on(route_);
    const bool is_same = verdict.failed() && is_alike(verdict.symptom, symptom_) &&
                         &examination->trial().locate(route_) == &route_ &&
                         hooks_.is_new(*program, route_);
    result_.nominal_seconds += examination->nominal_seconds();
    if (!is_same) return false;
    result_.finding = name_finding(*program, verdict.symptom);
    result_.finding.detail = verdict.evidence.detail;
    result_.finding.step = verdict.evidence.step;
    result_.finding.expression = verdict.evidence.name;
    result_.finding.reduced = program->text();
    result_.finding.reproducer = route_.name == kEagerStage ? examination->eager_reproducer(verdict)
                                                            : program->reproducer(route_, verdict);
    result_.observed = examination->trial().examine(route_).observed;
    return true;
  }

  /// A program may have several known faults. They are taken out one after another, and the case
  /// goes to the one without which the rest passes.
  bool join_known(SubjectPtr program) {
    for (Finding& finding : known_) {
      if (!resembles(all_parts_of(*program), finding)) continue;
      if (!identifies_cause(symptom_)) {
        SubjectPtr rest =
            program->lies_in(finding.essentials) ? program->without(finding.essentials) : nullptr;
        if (!rest) continue;
        const Verdict verdict = verdict_of(*rest);
        if (verdict.failed() && is_alike(verdict.symptom, symptom_)) program = std::move(rest);
        if (!verdict.is_sound()) continue;
      }
      result_.outcome = Outcome::Duplicate;
      result_.finding = finding;
      return true;
    }
    return false;
  }

  Verdict verdict_of(const Subject& program) {
    const auto examination = program.examination(worker_);
    Verdict verdict = examination->on(route_);
    result_.nominal_seconds += examination->nominal_seconds();
    return verdict;
  }

  TriageResult unconfirmed(std::string reason) {
    result_.outcome = Outcome::Unconfirmed;
    result_.reason = std::move(reason);
    return result_;
  }

  Worker& worker_;
  Symptom symptom_;
  /// A paused case goes on from its saved program, which must show its saved symptom.
  bool has_stored_symptom_ = true;
  const Route& route_;
  std::vector<Finding> known_;
  std::vector<const Finding*> outside_;
  const TriageHooks& hooks_;
  TriageResult result_;
};

}  // namespace

TriageResult triage(Worker& worker, const Case& item, const std::vector<Finding>& known,
                    const TriageHooks& hooks) {
  std::optional<builtin::Wariness> wariness;
  if (item.symptom.stage == kEagerStage) wariness.emplace();
  const std::vector<Finding> none;
  TriageResult result =
      Inquiry(worker, item, item.is_split ? none : known, hooks).run(parse_subject(item.reduced));
  if (item.is_split) set_apart(result.finding);
  return result;
}

}  // namespace torchrift
