#include "check/fault.h"

#include <algorithm>
#include <cmath>

#include "oracles/scrub.h"
#include "subjects/script/runnable.h"
#include "triage/cause.h"

namespace torchrift::scripts {
namespace {

constexpr double kSlowdown = 4;
constexpr double kLeastSeconds = 10;
/// For a kernel that is not in the cache, on a busy machine.
constexpr double kLeastCodegenSeconds = 90;
/// The chance of losing a good edit to a flaky fault's off day.
constexpr double kMissRate = 0.1;
constexpr int kMostAttempts = 10;

bool raises(const ScriptRun& run, const std::string& type) {
  return run.ending.failure.type == type || std::ranges::any_of(run.steps, [&](const auto& step) {
           return step.observation.failure.type == type;
         });
}

}  // namespace

Fault::Fault(const Report& report) : report_(report) {
  for (const std::string& warning : report.warnings) warnings_.insert(scrub(warning));
  const double least = report.differs() && stage_named(report.symptom.stage).generates_code
                           ? kLeastCodegenSeconds
                           : kLeastSeconds;
  seconds_ = std::lround(std::max(least, kSlowdown * report.slowest_seconds));
  if (report.symptom.kind == Kind::Hang) seconds_ = report.difference.observed.other.failure.limit;
  if (report.is_flaky()) {
    const double rate = static_cast<double>(report.showings) / report.runs;
    attempts_ = std::min(kMostAttempts,
                         static_cast<int>(std::ceil(std::log(kMissRate) / std::log(1 - rate))));
  }
}

bool Fault::is_in(ScriptWorker& worker, const std::string& script, int seed) const {
  for (int attempt = 0; attempt < attempts_; ++attempt) {
    if (is_in_one_run(worker, script, seed, {})) return true;
    // Rounding hides it in the whole, until the script is down to the layer.
    const Focus& focus = report_.difference.variation.focus;
    if (!focus.layers.empty() && is_in_one_run(worker, script, seed, focus)) return true;
  }
  return false;
}

bool Fault::has_new_warning(const ScriptRun& run) const {
  return std::ranges::any_of(run.warnings, [&](const std::string& warning) {
    return !warnings_.contains(scrub(warning));
  });
}

bool Fault::is_in_one_run(ScriptWorker& worker, const std::string& script, int seed,
                          const Focus& focus) const {
  const Symptom& symptom = report_.symptom;
  ScriptRunnable runnable(worker, script, {seconds_, seed, Scrutiny::Brief, "", focus});
  if (report_.breach) {
    const std::optional<LawReport::Breach> breach = laws_of(worker, script, seconds_).breach;
    return breach && breach->symptom == symptom && breach->type == report_.breach->type &&
           breach->assertion.empty() == report_.breach->assertion.empty() &&
           runnable.eager().returned();
  }
  if (!report_.differs()) {
    const ScriptRun& run = runnable.eager();
    return !run.returned() && symptom_of_ending(run) == symptom &&
           mistake_behind_ending(run).cure == report_.cure && !has_new_warning(run) &&
           (pinned_line_.empty() || run.place.text == pinned_line_);
  }
  // Most edits fail, so the run that shows it soonest comes first.
  if (symptom.kind == Kind::Exception && symptom.stage == "pyro" &&
      !raises(runnable.up_to(symptom.stage), symptom.type))
    return false;
  const bool eager_raises =
      symptom.kind == Kind::MissingException || symptom.kind == Kind::ExceptionType;
  const ScriptRun& eager = runnable.eager();
  const bool is_healthy =
      eager.returned() || eager_raises || report_.later_failure == symptom_of_ending(eager);
  if (!is_healthy || eager.stages.empty() || has_new_warning(eager)) return false;
  if (is_silent(symptom.kind) && eager.steps.empty()) return false;
  const ScriptRun& other = runnable.up_to(symptom.stage);
  if (has_new_warning(other) || (must_escape_ && other.returned())) return false;
  if (symptom.kind == Kind::Exception && !raises(other, symptom.type)) return false;

  const Judgement& difference = runnable.on(symptom.stage);
  if (!difference.verdict.failed() || !is_alike(difference.verdict.symptom, symptom) ||
      (difference.variation.matches_eager && !report_.difference.variation.matches_eager) ||
      difference.mistake.what.empty() != report_.difference.mistake.what.empty())
    return false;
  // A NaN in eager makes a poor reproducer, and lets any other fault pass for this one.
  if (difference.verdict.evidence.eager_has_nan &&
      !report_.difference.verdict.evidence.eager_has_nan)
    return false;
  if (report_.previous_stage.empty()) return true;
  return !runnable.on(report_.previous_stage).verdict.failed();
}

}  // namespace torchrift::scripts
