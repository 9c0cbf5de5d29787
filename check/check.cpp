#include "check/check.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "check/explanations.h"
#include "oracles/scrub.h"
#include "subjects/script/runnable.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/text.h"
#include "triage/cause.h"
#include "trial/culprit.h"

namespace torchrift::scripts {
namespace {

using Result = Report::Result;

/// A fault must show in all the first runs, or else it gets the second number, for its rate.
constexpr int kConfirmingRuns = 3;
constexpr int kFlakyRuns = 12;
/// A run that takes too long is a hang only when eager needs less than this share of the limit.
constexpr double kHangShare = 0.1;

void require_an_end(const ScriptRun& run) {
  const Failure& failure = run.ending.failure;
  if (run.ending.outcome == Outcome::TimedOut) {
    throw UserError(
        fmt::format("the script does not end in {} s, even in eager; --timeout raises the limit",
                    failure.limit));
  }
  if (run.ending.outcome == Outcome::OutOfMemory) {
    throw UserError(
        fmt::format("the script needs more than {} MiB, even in eager; --memory raises the limit",
                    failure.limit >> 20));
  }
}

void require_its_needs(const ScriptRun& run) {
  if (const auto need = unmet_need(run.ending.failure))
    throw UserError(fmt::format("the script stops at line {}: {}", run.place.line, *need));
}

/// Shows what a worker is at, for as long as it lives.
class Activity {
 public:
  Activity(ScriptWorker& worker, const Progress& progress) : worker_(worker), progress_(progress) {
    worker_.on_progress = [this](int64_t calls) {
      progress_(fmt::format("{}: {:.0f} s in all, {} in this run", what_, now() - started_,
                            plural(calls, "call")));
    };
  }
  Activity(const Activity&) = delete;
  Activity& operator=(const Activity&) = delete;
  ~Activity() {
    worker_.on_progress = [](int64_t) {};
  }

  void begin(std::string what) { progress_(what_ = std::move(what)); }

 private:
  ScriptWorker& worker_;
  const Progress& progress_;
  std::string what_;
  double started_ = now();
};

class Checker {
 public:
  Checker(ScriptWorker& worker, const std::string& script, const Progress& progress)
      : worker_(worker), script_(script), activity_(worker, progress), runnable_(worker, script) {}

  Report run() {
    compare();
    const bool has_fault = report_.result == Result::Discrepancy || report_.result == Result::Fails;
    if (!has_fault && runnable_.eager().uses_flows) hold_to_laws();
    return report_;
  }

 private:
  Report compare() {
    activity_.begin("running it in eager");
    const ScriptRun& eager = runnable_.eager();
    if (eager.ending.failure.type == "exit status 0")
      return nothing_compared("it ends its process before it can be observed");
    if (eager.ending.outcome == Outcome::Crashed) return fails(eager);
    require_an_end(eager);
    if (eager.steps.empty()) require_its_needs(eager);
    const std::vector<const Route*> stages = runnable_.stages();
    if (stages.empty() && !eager.returned()) return fails(eager);
    if (stages.empty()) {
      return nothing_compared(
          "it uses none of torch.compile, export, AOTInductor, FX, TorchScript and Pyro's "
          "inference by enumeration or ELBO");
    }

    activity_.begin("running it as written");
    const ScriptRun& written = runnable_.up_to(kAsWritten);
    if (written.ending.outcome == Outcome::TimedOut &&
        eager.seconds > kHangShare * static_cast<double>(written.ending.failure.limit))
      throw UserError("the script is too slow for the limit on one run; raise --timeout");
    activity_.begin("comparing the two");
    const Judgement judgement = examine(*stages.back());
    const Verdict& verdict = judgement.verdict;
    if (verdict.result == Verdict::Result::Broken) throw UserError(explanation_of(verdict));
    report_.not_compared = judgement.not_compared;
    if (!eager.returned() && !differs_before_its_end(verdict, written)) {
      require_its_needs(eager);
      if (!written.returned()) return fails(eager);
      report_.not_compared.push_back(
          fmt::format("all after line {}, which runs only when compiled", eager.place.line));
    }
    if (verdict.passed()) {
      return conclude(Result::Agree, "no difference in " + plural(judgement.compared, "call"));
    }
    if (verdict.result == Verdict::Result::NotTried) return untried(verdict.reason);

    locate(*stages.back());
    if (report_.difference.verdict.failed()) return discrepancy();
    return conclude(Result::Benign, reason_for(report_.difference.verdict));
  }

  std::optional<GuiltyLayer> guilty_layer(const Route& stage, const Judgement& whole) {
    return find_guilty_layer(runnable_, stage, whole, [&](const std::string& name) {
      activity_.begin("trying the layer " + name);
    });
  }

  /// Where rounding has grown through a model, a layer that goes wrong alone stands for it.
  Judgement examine(const Route& last) {
    Judgement whole = runnable_.trial().examine(last);
    if (!whole.has_grown || whole.verdict.result != Verdict::Result::Excused) return whole;
    report_.guilty = guilty_layer(last, whole);
    if (!report_.guilty) return whole;
    runnable_.focus_on(report_.guilty->judgement.variation.focus);
    return runnable_.trial().examine(last);
  }

  void hold_to_laws() {
    activity_.begin("holding its flows to their laws");
    const LawReport laws = laws_of(worker_, script_);
    const bool is_all = report_.result == Result::NothingCompared;
    if (is_all && (laws.breach || laws.held > 0)) {
      if (runnable_.stages().empty()) report_.not_compared.clear();
      conclude(Result::Agree, fmt::format("its flows keep {}", plural(laws.held, "law")));
    }
    std::ranges::copy(laws.not_compared, std::back_inserter(report_.not_compared));
    if (!laws.breach) return;
    report_ = {.result = laws.breach->is_users ? Result::Fails : Result::Discrepancy,
               .symptom = laws.breach->symptom,
               .detail = laws.breach->detail,
               .place = place_at(laws.breach->line),
               .not_compared = laws.not_compared,
               .breach = laws.breach};
    take_stock(runnable_.eager());
    measure_rate([&] { return laws_of(worker_, script_).breach.has_value(); });
  }

  /// The first difference decides, also when the script fails later in eager too.
  bool differs_before_its_end(const Verdict& verdict, const ScriptRun& written) {
    if (!verdict.failed() || written.returned()) return verdict.failed();
    if (verdict.symptom.kind != Kind::Exception) return is_silent(verdict.symptom.kind);
    // A compiler may meet the script's own error sooner, as when it traces backward ahead.
    const ScriptRun& eager = runnable_.eager();
    return written.place.line != eager.place.line &&
           verdict.symptom.message != symptom_of_ending(eager).message;
  }

  static std::string reason_for(const Verdict& verdict) {
    const bool is_rounding =
        verdict.reason == "ill-conditioned" || verdict.reason.find("float64") != std::string::npos;
    return (is_rounding ? "rounding explains it: " : "") + explanation_of(verdict);
  }

  Report nothing_compared(std::string why) {
    if (report_.not_compared.empty()) report_.not_compared.push_back(why);
    return conclude(Result::NothingCompared, std::move(why));
  }

  Report untried(const std::string& reason) {
    if (reason == kNothingCompiled)
      return nothing_compared("Dynamo compiled nothing, and ran it all in eager");
    const bool has_reason = reason != kNothingToCompare || !report_.not_compared.empty();
    if (!has_reason) return nothing_compared("it never calls what it compiles");
    return nothing_compared(reason == kNothingToCompare ? report_.not_compared[0] : reason);
  }

  Report conclude(Result result, std::string detail) {
    report_.result = result;
    report_.detail = std::move(detail);
    return report_;
  }

  void take_stock(const ScriptRun& run) {
    std::ranges::copy(run.warnings, std::back_inserter(report_.warnings));
    report_.slowest_seconds = std::max(report_.slowest_seconds, run.seconds);
  }

  void measure_rate(const std::function<bool()>& shows_again) {
    report_.showings = report_.runs = 1;
    while (report_.runs < (report_.is_flaky() ? kFlakyRuns : kConfirmingRuns)) {
      activity_.begin(fmt::format("confirming it, run {}", ++report_.runs));
      report_.showings += shows_again() ? 1 : 0;
    }
  }

  Report fails(const ScriptRun& eager) {
    const Failure& failure = eager.ending.failure;
    report_.symptom = symptom_of_ending(eager);
    const Mistake mistake = mistake_behind_ending(eager);
    report_.place = mistake.line > 0 ? place_at(mistake.line) : eager.place;
    report_.cure = mistake.cure;
    report_.traceback = failure.traceback;
    take_stock(eager);
    measure_rate([&] {
      return symptom_of_ending(worker_.run(script_, {.stage = kEager})) == report_.symptom;
    });
    if (eager.ending.outcome == Outcome::Crashed)
      return conclude(Result::Fails, "the process dies in eager too: " + failure.type);
    std::string detail = fmt::format("{}: {}", failure.type, headline(failure.message));
    if (!mistake.what.empty()) detail = fmt::format("{}, so it raises {}", mistake.what, detail);
    // What it has to say, it has printed.
    if (failure.type == "SystemExit") detail += ", after: " + last_line(eager.output);
    return conclude(Result::Fails, shorten(trim(detail), 300));
  }

  [[nodiscard]] ScriptPlace place_at(int line) const {
    const std::vector<std::string> lines = split_lines(script_);
    if (line <= 0 || line > std::ssize(lines)) return {};
    return {.line = line, .text = trim(lines[line - 1])};
  }

  /// Finds the first stage with a difference like that of the script as written.
  void locate(const Route& last) {
    activity_.begin("looking for the first stage that differs");
    Trial& trial = runnable_.trial();
    const Route* first = &trial.locate(last, Trial::Likeness::SameSort);
    // A package does not check its inputs, so it answers where its program refuses them.
    if (first->in_scripts.lowers_to == "export" &&
        runnable_.on("export").verdict.result == Verdict::Result::Refused &&
        !runnable_.up_to("export").returned())
      first = &stage_named("export");
    const std::vector<const Route*> below = runnable_.stages_below(*first);
    if (!below.empty()) report_.previous_stage = below.back()->name;

    const Judgement& difference = report_.difference = trial.examine(*first);
    report_.symptom = difference.verdict.symptom;
    report_.not_compared = difference.not_compared;
    const ScriptRun& other = runnable_.up_to(first->name, difference.variation);
    const ScriptRun& eager = runnable_.eager(difference.variation);
    report_.place = difference.step < 0 ? other.place : place_at(eager.steps[difference.step].line);
    report_.traceback = difference.observed.other.failure.traceback;
    if (!eager.returned()) report_.later_failure = symptom_of_ending(eager);
    take_stock(eager);
    take_stock(other);
  }

  std::string which_call() {
    const int index = report_.difference.step;
    if (index < 0) return "";
    const std::vector<RunStep>& steps = runnable_.eager(report_.difference.variation).steps;
    const std::string& label = steps[index].label;
    return fmt::format("call {} of {}: ",
                       std::count_if(steps.begin(), steps.begin() + index + 1,
                                     [&](const RunStep& step) { return step.label == label; }),
                       label);
  }

  void blame(const Route& stage) {
    // Each try would take the whole limit.
    if (report_.symptom.kind == Kind::Hang || report_.symptom.kind == Kind::Memory) return;
    if (!report_.guilty) report_.guilty = guilty_layer(stage, report_.difference);
    if (!may_have_a_culprit(stage)) return;
    report_.culprit = find_culprit(
        runnable_, stage, report_.guilty ? report_.guilty->judgement : report_.difference,
        [&](const std::string& group) { activity_.begin("switching off " + group); });
  }

  Report discrepancy() {
    const Symptom& symptom = report_.symptom;
    worker_.keep_warm(symptom.stage);
    const bool escapes = symptom.kind == Kind::Exception &&
                         !runnable_.up_to(symptom.stage).returned() &&
                         !report_.difference.observed.other.failure.is_suppressed;
    report_.is_caught = symptom.kind == Kind::Exception && !escapes;
    std::string detail = which_call() + report_.difference.verdict.evidence.detail;
    if (symptom.stage == "pyro" && symptom.kind == Kind::Exception)
      detail += "; raised inside Pyro, on a model that its validation accepts";
    measure_rate([&] {
      runnable_.forget(symptom.stage);
      const Verdict again = runnable_.on(symptom.stage).verdict;
      return again.failed() && is_alike(again.symptom, symptom);
    });
    if (escapes && !report_.is_flaky() && worker_.run(script_, {}).returned())
      return nothing_compared("it fails only while torchrift observes it");
    const Mistake& mistake = report_.difference.mistake;
    if (mistake.what.empty()) {
      if (!report_.is_flaky()) blame(stage_named(symptom.stage));
      return conclude(Result::Discrepancy, detail);
    }
    if (mistake.line > 0) report_.place = place_at(mistake.line);
    report_.cure = mistake.cure;
    return conclude(Result::Fails, fmt::format("{}, so in {}", mistake.what, detail));
  }

  ScriptWorker& worker_;
  const std::string& script_;
  Activity activity_;
  ScriptRunnable runnable_;
  Report report_;
};

}  // namespace

std::string_view name_of(Report::Result result) {
  constexpr std::array<std::string_view, 5> kNames{"discrepancy", "agree", "benign", "fails",
                                                   "nothing-compared"};
  return kNames.at(static_cast<size_t>(result));
}

Symptom symptom_of_ending(const ScriptRun& run) {
  const Failure& failure = run.ending.failure;
  const bool is_raised = run.ending.outcome == Outcome::Raised;
  const bool is_own = run.place.text.starts_with("assert") || run.place.text.starts_with("raise");
  return {.kind = is_raised ? Kind::Exception : Kind::Crash,
          .type = failure.type,
          .frame = is_own && failure.frame.empty() ? "script" : failure.frame,
          .message = scrub(failure.message)};
}

Mistake mistake_behind_ending(const ScriptRun& run) {
  const Failure& failure = run.ending.failure;
  if (!run.steps.empty()) {
    const Observation& last = run.steps.back().observation;
    if (last.failure.type == failure.type && !last.mistake.what.empty()) return last.mistake;
  }
  return {.cure = cure_for(failure)};
}

LawReport laws_of(ScriptWorker& worker, const std::string& script, int64_t seconds) {
  const ScriptRun run =
      worker.run(script, {.stage = kEager, .instrument = "laws", .seconds = seconds});
  if (!run.facts.is_array())
    return {.not_compared = {"the laws of its flows, whose run ended early"}};
  try {
    return judge_laws(run.facts);
  } catch (const Json::exception& error) {
    throw UserError(fmt::format("the script has garbled its reply: {}", error.what()));
  }
}

Report check(ScriptWorker& worker, const std::string& script, const Progress& progress) {
  return Checker(worker, script, progress).run();
}

}  // namespace torchrift::scripts
