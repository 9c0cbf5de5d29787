#include "trial/side_by_side.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "oracles/oracles.h"
#include "support/text.h"

namespace torchrift {
namespace {

using Side = Request::Side;

/// As far as the default tolerance lets a float32 stray, with room for cancellation.
constexpr double kCheckUlps = 64;
constexpr size_t kCheckProbes = 3;
constexpr size_t kMostNotes = 20;
constexpr const char* kUnrepeatable = "two eager runs with one seed differ from each other";

/// A run whose steps are paired with the reference's: the nth call from a line with the nth.
class PairedRun {
 public:
  PairedRun(RunPtr run, const Run& reference) : run_(std::move(run)) {
    if (!run_) return;
    std::map<std::pair<std::string_view, int>, std::deque<size_t>> by_place;
    for (size_t i = 0; i < run_->steps.size(); ++i)
      by_place[{run_->steps[i].label, run_->steps[i].line}].push_back(i);
    for (size_t i = 0; i < reference.steps.size(); ++i) {
      std::deque<size_t>& waiting = by_place[{reference.steps[i].label, reference.steps[i].line}];
      if (waiting.empty()) continue;
      partners_[i] = waiting.front();
      waiting.pop_front();
    }
  }

  [[nodiscard]] const Run* run() const { return run_.get(); }
  [[nodiscard]] size_t paired() const { return partners_.size(); }
  [[nodiscard]] bool is_in_step_at(size_t index) const { return partners_.at(index) == index; }
  [[nodiscard]] const RunStep* partner_of(size_t index) const {
    const auto found = partners_.find(index);
    return found == partners_.end() ? nullptr : &run_->steps[found->second];
  }

 private:
  RunPtr run_;
  std::map<size_t, size_t> partners_;
};

Promises promises_of(const Terms& terms, const Route& route, const RunStep& step) {
  return {.autograd = terms.keeps_autograd,
          .aliasing = terms.keeps_aliasing,
          .separate_storages = !terms.batches_siblings,
          .exception_types = terms.keeps_exception_types,
          .python_types = terms.reach >= Reach::Copy,
          .kernels = !route.generates_code,
          .demands = terms.demands,
          .tolerance = step.tolerance};
}

bool has_result(const Observation& observation) {
  return std::ranges::any_of(observation.snapshots, [](const Snapshot& snapshot) {
    return snapshot.role != Role::Input && !snapshot.is_untouched;
  });
}

class SideBySide {
 public:
  SideBySide(Runnable& runnable, const Route& route, const Variation& variation, size_t probes)
      : runnable_(runnable),
        route_(route),
        variation_(variation),
        probes_(probes),
        reference_(runnable.run(route, {Side::Reference, variation})),
        other_(runnable.run(route, {Side::Route, variation}), *reference_) {
    judgement().variation = variation;
    judgement().suspects = other_.run()->ending.suspects;
  }

  Finished finish() {
    for (size_t index = 0; index < reference_->steps.size(); ++index) {
      if (!take_step(index)) return std::move(finished_);
    }
    take_ending();
    if (verdict().passed()) require_something_tried();
    return std::move(finished_);
  }

 private:
  Judgement& judgement() { return finished_.judgement; }
  Verdict& verdict() { return finished_.judgement.verdict; }

  void note(const std::string& text) {
    std::vector<std::string>& notes = judgement().not_compared;
    if (notes.size() > kMostNotes || std::ranges::count(notes, text) > 0) return;
    notes.push_back(notes.size() < kMostNotes ? text : "and more");
  }

  void note(const RunStep& step, const std::string& text) {
    note(step.line == 0 ? text : fmt::format("{} at line {}: {}", step.label, step.line, text));
  }

  /// A form of the reference, at least as far as this step.
  const PairedRun& variant(Side side, Probe probe, size_t index) {
    auto& [length, run] = variants_[{side, probe}];
    if (!run || length <= index) {
      // Twice as far each time, so that a long run costs no more than its length.
      length = std::min(4 * index + 8, reference_->steps.size());
      const size_t steps = length == reference_->steps.size() ? SIZE_MAX : length;
      run.emplace(runnable_.run(route_, {side, variation_, probe, steps}), *reference_);
    }
    return *run;
  }

  std::optional<Observation> reference_at(size_t index, std::optional<Probe> probe) {
    const PairedRun& run =
        variant(probe ? Side::Probe : Side::Float64, probe.value_or(Probe{}), index);
    if (run.partner_of(index) == nullptr) return std::nullopt;
    Observation seen = run.partner_of(index)->read();
    // A backward pass follows its call.
    if (const RunStep* call = index == 0 ? nullptr : run.partner_of(index - 1))
      seen.saw_non_finite |= call->observation.saw_non_finite;
    return seen;
  }

  /// False when the comparison ends here.
  bool take_step(size_t index) {
    const RunStep& own = reference_->steps[index];
    const RunStep* theirs = other_.partner_of(index);
    has_parted_ |= theirs == nullptr || !other_.is_in_step_at(index);
    if (theirs == nullptr) return true;
    has_drawn_ |= own.observation.draws_random;
    finished_.asks_if_compiled |= own.observation.asks_if_compiled;
    for (const RunStep* step : {&own, theirs}) {
      for (const std::string& text : step->observation.not_compared) note(own, text);
    }

    ObservedPair sides{own.read(), theirs->read()};
    if (!variation_.is_whole && needs_untouched_elements(sides.eager, sides.other)) {
      finished_.needs_whole_values = true;
      return false;
    }
    const bool has_content =
        !sides.eager.snapshots.empty() || sides.eager.outcome != Outcome::Returned;
    Verdict next = judge_step(index, *theirs, sides);
    if (next.result == Verdict::Result::NotTried && !finished_.draws_other_numbers) {
      note(own, next.reason);
      if (untried_.empty()) untried_ = next.reason;
      return true;
    }
    judgement().compared += has_content && next.result != Verdict::Result::Refused ? 1 : 0;
    if (has_content && judgement().compared == 1 && next.result == Verdict::Result::Excused)
      judgement().has_grown = do_results_lie_far_apart(sides.eager, sides.other);
    has_returned_ |= sides.other.outcome == Outcome::Returned;
    if (next.result == Verdict::Result::Refused) has_parted_ = is_explained_ = true;
    const bool is_final =
        next.failed() || next.result == Verdict::Result::Broken || finished_.draws_other_numbers;
    if (is_final || (next.skipped() && verdict().passed())) {
      verdict() = std::move(next);
      judgement().step = static_cast<int>(index);
    }
    if (verdict().failed()) gather_evidence(index, sides);
    return !is_final;
  }

  Verdict judge_step(size_t index, const RunStep& theirs, ObservedPair& sides) {
    const RunStep& own = reference_->steps[index];
    const Promises promises = promises_of(runnable_.terms_of(route_, own), route_, own);
    const auto judged = [&](References references) {
      return judge({sides.eager, sides.other, references, promises});
    };
    // Most steps agree, and some differ in a way that no reference could explain.
    bool wants_references = false;
    Verdict verdict = judged(References(
        [&](std::optional<Probe>) {
          wants_references = true;
          return std::nullopt;
        },
        1));
    const bool is_in_values =
        wants_references || (verdict.failed() && is_silent(verdict.symptom.kind));
    if (!is_in_values) return unless_excused(unless_inputs_differ(verdict, own, theirs), own);

    const bool has_own_generator = route_.generates_code || route_.is_foreign;
    if (!verdict.passed() && has_drawn_ && has_own_generator && !variation_.matches_eager) {
      finished_.draws_other_numbers = true;
      return Verdict::not_tried("the route draws other random numbers");
    }
    if (!verdict.passed() && (has_parted_ || is_explained_) &&
        own.inputs_digest != theirs.inputs_digest)
      return unless_inputs_differ(Verdict::fail({}, {}), own, theirs);
    const bool is_repeatable = verdict.passed() || probes_ == 1 || drop_unsteady(index, sides);
    verdict = judged(
        own.is_exact
            ? References::of_exact(sides.eager)
            : References([&](std::optional<Probe> probe) { return reference_at(index, probe); },
                         probes_));
    if (!is_repeatable && !verdict.failed()) return Verdict::not_tried(kUnrepeatable);
    return unless_excused(std::move(verdict), own);
  }

  Verdict unless_excused(Verdict verdict, const RunStep& own) {
    if (!verdict.failed() || own.excuse.empty()) return verdict;
    is_explained_ = true;
    return Verdict::excused(own.excuse);
  }

  /// Once the runs have parted with good reason, a call may be given other values in each.
  [[nodiscard]] Verdict unless_inputs_differ(const Verdict& verdict, const RunStep& own,
                                             const RunStep& theirs) const {
    const bool is_moot = verdict.failed() && (has_parted_ || is_explained_) &&
                         own.inputs_digest != theirs.inputs_digest;
    return is_moot ? Verdict::not_tried("the runs have parted before it, and give it other inputs")
                   : verdict;
  }

  /// What differs between two runs of the reference, such as a time stamp, says nothing of a route.
  /// False when a result is among that.
  bool drop_unsteady(size_t index, ObservedPair& sides) {
    const PairedRun& again = variant(Side::Repetition, {}, index);
    if (again.run() == nullptr) return true;
    const RunStep* repeated = again.partner_of(index);
    const Observation seen = repeated == nullptr ? Observation{} : repeated->read();
    const Index in_repetition(seen);
    std::set<std::pair<size_t, std::string>> unsteady;
    Observation lost;
    for (const Snapshot& snapshot : sides.eager.snapshots) {
      const Snapshot* same = in_repetition.counterpart(snapshot);
      if (snapshot.is_untouched && (same == nullptr || same->is_untouched)) continue;
      if (same != nullptr && is_identical(snapshot, *same)) continue;
      unsteady.emplace(snapshot.step, snapshot.name);
      if (repeated != nullptr)
        note(reference_->steps[index], snapshot.name + " differs between two eager runs");
      lost.snapshots.push_back({.role = snapshot.role});
    }
    for (Observation* side : {&sides.eager, &sides.other}) {
      std::erase_if(side->snapshots, [&](const Snapshot& snapshot) {
        return unsteady.contains({snapshot.step, snapshot.name});
      });
    }
    return !has_result(lost);
  }

  void gather_evidence(size_t index, const ObservedPair& sides) {
    const Evidence& evidence = verdict().evidence;
    const auto part_of = [&](const Observation& whole) {
      return excerpt(whole, evidence.step, {evidence.name, evidence.second_name},
                     evidence.position);
    };
    judgement().observed = {part_of(sides.eager), part_of(sides.other)};
    const Kind kind = verdict().symptom.kind;
    if (!is_silent(kind)) return;
    judgement().mistake = sides.eager.mistake;
    if (kind > Kind::Gradient || reference_->steps[index].is_exact) return;

    // Only that run sees every operator.
    const PairedRun& wide = variant(Side::Float64, {}, index);
    bool uses_half = sides.eager.uses_half;
    for (size_t i = 0; i <= index; ++i) {
      const RunStep* step = wide.partner_of(i);
      if (step == nullptr) continue;
      uses_half |= step->observation.uses_half;
      if (judgement().mistake.what.empty()) judgement().mistake = step->observation.mistake;
      if (i == index) judgement().observed.float64 = part_of(step->read());
    }
    finished_.may_skip_a_rounding = uses_half && route_.generates_code && !variation_.matches_eager;
  }

  void take_ending() {
    const Run& other = *other_.run();
    for (const Run* run : {reference_.get(), &other}) {
      for (const std::string& text : run->ending.not_compared) note(text);
    }
    const size_t unpaired =
        std::max(reference_->steps.size(), other.steps.size()) - other_.paired();
    if (unpaired > 0)
      note(plural(static_cast<int64_t>(unpaired), "call") + " that only one run makes");
    // Outside any compiled call, only eager can fail by looking for what was compiled.
    if (!reference_->returned() || other.returned()) return;
    const bool is_raised = other.ending.outcome == Outcome::Raised;
    if (is_raised && is_explained_) return;
    Verdict next = same_outcome(reference_->ending, other.ending,
                                {.demands = runnable_.terms(route_).demands});
    if (next.failed() && is_raised && does_rounding_fail_too(other))
      next = Verdict::excused("the script's own check is stricter than rounding allows");
    if (next.is_sound() && !verdict().passed()) return;
    verdict() = std::move(next);
    judgement().step = -1;
    judgement().observed = {reference_->ending, other.ending};
  }

  /// Whether some call was rounded otherwise, and rounding alone trips the line that has raised.
  bool does_rounding_fail_too(const Run& other) {
    bool has_rounded = false;
    for (size_t i = 0; i < reference_->steps.size() && !has_rounded; ++i) {
      if (other_.partner_of(i) == nullptr) continue;
      has_rounded = !std::ranges::equal(reference_->steps[i].read().snapshots,
                                        other_.partner_of(i)->read().snapshots, is_identical);
    }
    for (size_t number = 0; has_rounded && number < kCheckProbes; ++number) {
      const RunPtr probe = runnable_.run(route_, {Side::Probe, variation_, {number, kCheckUlps}});
      if (probe && !other.failed_lines.empty() &&
          std::ranges::includes(probe->failed_lines, other.failed_lines))
        return true;
    }
    return false;
  }

  void require_something_tried() {
    if (judgement().compared == 0) {
      verdict() = Verdict::not_tried(untried_.empty() ? kNothingToCompare : untried_);
    } else if (has_returned_ && runnable_.terms(route_).needs_a_graph &&
               other_.run()->ending.compiled_graphs == 0) {
      verdict() = Verdict::not_tried(kNothingCompiled);
    }
  }

  Runnable& runnable_;
  const Route& route_;
  Variation variation_;
  size_t probes_;
  RunPtr reference_;
  PairedRun other_;
  /// With the number of steps that each was asked for.
  std::map<std::pair<Side, Probe>, std::pair<size_t, std::optional<PairedRun>>> variants_;

  Finished finished_;
  std::string untried_;
  bool has_drawn_ = false;
  bool has_returned_ = false;
  /// The runs no longer make the same calls in the same order.
  bool has_parted_ = false;
  /// A call has differed by more than rounding, with good reason.
  bool is_explained_ = false;
};

}  // namespace

Finished side_by_side(Runnable& runnable, const Route& route, const Variation& variation,
                      size_t probes) {
  return SideBySide(runnable, route, variation, probes).finish();
}

}  // namespace torchrift
