#include "check/reduction.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <set>

#include "check/cut_outs.h"
#include "check/fault.h"
#include "check/preparation.h"
#include "check/self_check.h"
#include "reducer/source/search.h"
#include "subjects/script/runnable.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/text.h"

namespace torchrift::scripts {
namespace {

using source::Node;
using Predicate = std::function<bool(ScriptWorker&, const std::string&)>;

constexpr double kCommandSlowdown = 4;
constexpr double kLeastCommandSeconds = 20;

/// A script on its way down, under one predicate.
class Reduction {
 public:
  Reduction(ScriptWorker& worker, const std::string& script, Predicate predicate)
      : worker_(worker), script_(script), predicate_(std::move(predicate)) {}

  [[nodiscard]] const std::string& script() const { return script_; }

  /// Keeps the edit if the predicate still holds, whether or not the script gets smaller.
  bool try_edit(const std::function<void(Node&)>& edit) {
    Node module = worker_.parse(script_).module.value();
    const std::string before = worker_.render(module);
    edit(module);
    const std::string edited = worker_.render(module);
    if (edited.empty()) return false;
    if (edited != before) {
      ++queries_;
      if (!predicate_(worker_, edited)) return false;
    }
    script_ = edited;
    return true;
  }

  /// `last_step` says after which step of a script nothing matters, or -1.
  reducer::SourceReduction search(const ReductionSettings& settings, const std::string& warm_stage,
                                  const std::function<int(const std::string&)>& last_step) {
    std::vector<std::unique_ptr<ScriptWorker>> helpers;
    for (size_t lane = 1; lane < settings.jobs; ++lane) {
      helpers.push_back(std::make_unique<ScriptWorker>(worker_.settings()));
      helpers.back()->keep_warm(warm_stage);
    }
    const auto worker_of = [&](size_t lane) -> ScriptWorker& {
      return lane == 0 ? worker_ : *helpers[lane - 1];
    };
    const auto watch = [&](const std::string& script, const char* instrument, int step) {
      return worker_.run(script, {.stage = kEager, .instrument = instrument, .last_step = step});
    };
    reducer::SourceReduction result = reducer::reduce_source(
        script_,
        {.lanes = settings.jobs,
         .parse =
             [&](auto& script) { return worker_.parse(script).module.value_or(Node{"Module"}); },
         .render = [&](size_t lane, const Node& module) { return worker_of(lane).render(module); },
         .is_interesting = [&](size_t lane,
                               auto& script) { return predicate_(worker_of(lane), script); },
         .take_notes =
             [&](auto& script) {
               return watch(script, "notes", script == script_ ? last_step(script) : -1).notes;
             },
         .cut_out =
             [&](auto& script) {
               const int step = last_step(script);
               return step < 0 ? std::vector<std::string>{}
                               : standing_alone(worker_, watch(script, "cut-out", step), script);
             },
         .should_stop =
             [&](const std::string& best, int64_t queries) {
               return settings.should_stop(count_nonblank_lines(best), queries_ + queries);
             }});
    result.queries += queries_;
    return result;
  }

 private:
  ScriptWorker& worker_;
  std::string script_;
  Predicate predicate_;
  int64_t queries_ = 0;
};

std::string edited(ScriptWorker& worker, const std::string& script,
                   const std::function<void(Node&)>& edit, bool is_final = false) {
  Node module = worker.parse(script).module.value();
  edit(module);
  const std::string result = worker.render(module, is_final);
  return result.empty() ? script : result;
}

std::string laid_out(ScriptWorker& worker, const std::string& script) {
  return edited(worker, script, [](Node&) {}, true);
}

/// Goes on with the operators of the guilty layer, or of a call that runs a library's code, however
/// many lines they take.
bool leave_the_model(Reduction& reduction, ScriptWorker& worker, const Report& report) {
  std::vector<const Judgement*> parts{&report.difference};
  if (report.guilty) parts.insert(parts.begin(), &report.guilty->judgement);
  const std::string script = reduction.script();
  for (const Judgement* part : parts) {
    if (part->step < 0) continue;
    const ScriptRun run =
        worker.run(script, {.stage = kEager,
                            .purpose = {.variation = {.focus = part->variation.focus}},
                            .instrument = "cut-out",
                            .last_step = part->step});
    if (part->variation.focus.layers.empty() && run.libraries.empty()) continue;
    for (const std::string& cut_out : standing_alone(worker, run, script)) {
      const Node tree = worker.parse(cut_out).module.value_or(Node{"Module"});
      if (reduction.try_edit([&](Node& module) { module = tree; })) return true;
    }
  }
  return false;
}

bool needs_assertion(const Report& report) {
  const Kind kind = report.symptom.kind;
  return (report.differs() || report.breach) &&
         (is_silent(kind) || kind == Kind::MissingException || kind == Kind::ExceptionType);
}

bool fails_in_new_process(ScriptWorker& worker, const std::string& script, const Report& report) {
  const Symptom& symptom = report.symptom;
  // It would take the whole limit, or the whole machine, to say what every query has said.
  if (symptom.kind == Kind::Hang || symptom.kind == Kind::Memory) return false;
  const CommandResult result = worker.run_plainly(script);
  if (!result.status || result.status->succeeded()) return false;
  if (symptom.kind == Kind::Crash || symptom.type == "SystemExit") return true;
  const auto mentions = [&](const std::string& text) {
    return result.output.find(text) != text.npos;
  };
  if (needs_assertion(report)) return mentions("\nAssertionError");
  // A wrapper may show the cause's message without its type.
  return mentions(symptom.type) ||
         (symptom.message.size() > 10 && mentions(symptom.message.substr(0, 10)));
}

std::string reproducer_of(ScriptWorker& worker, const std::string& bare, const Report& report,
                          const Fault& fault) {
  if (report.breach) {
    const std::optional<LawReport::Breach> breach = laws_of(worker, bare).breach;
    return edited(worker, bare + (breach ? breach->assertion : ""), add_seeds);
  }
  if (needs_assertion(report)) return with_self_check(worker, bare, report.symptom).value_or(bare);
  const bool needs_seed = worker.run(bare, {.stage = kEager}).ending.draws_random &&
                          !(fault.is_in(worker, bare, 1) && fault.is_in(worker, bare, 2));
  return needs_seed ? edited(worker, bare, add_seeds) : bare;
}

void finish(ReducedScript& result, ScriptWorker& worker, const Report& report, const Fault& fault) {
  result.reproducer = laid_out(worker, reproducer_of(worker, result.bare, report, fault));
  result.is_confirmed = fails_in_new_process(worker, result.reproducer, report);
  const std::map<std::string, std::string>& variables = worker.settings().environment;
  if (result.is_confirmed || variables.empty()) return;
  // The workers had them set, so the search could drop the lines that set them.
  const auto restore = [&](Node& module) { set_environment(module, variables); };
  result.bare = edited(worker, result.bare, restore);
  result.reproducer = edited(worker, result.reproducer, restore, true);
  result.is_confirmed = fails_in_new_process(worker, result.reproducer, report);
}

}  // namespace

int failing_step(ScriptWorker& worker, const std::string& script, const Report& report) {
  if (!report.differs()) return -1;
  return ScriptRunnable(worker, script,
                        {.seconds = Fault(report).seconds(), .scrutiny = Scrutiny::Brief})
      .on(report.symptom.stage)
      .step;
}

ReducedScript reduce(ScriptWorker& worker, const std::string& script, const Report& report,
                     const ReductionSettings& settings) {
  const std::string& stage = report.symptom.stage;
  Fault fault(report);
  Reduction reduction(worker, script, [&](ScriptWorker& own, const std::string& candidate) {
    return fault.is_in(own, candidate);
  });
  reduction.try_edit([&](Node& module) { inline_siblings(module, worker); });
  reduction.try_edit([&](Node& module) { inline_arguments(module, worker.settings().arguments); });
  if (stage == "dynamo" || stage == "aot") {
    reduction.try_edit(
        [&](Node& module) { set_backend(module, stage_named(stage).in_scripts.backend); });
  }
  const bool is_cut_out = report.differs() && leave_the_model(reduction, worker, report);
  if (!report.differs() && !report.breach && report.place.text.starts_with("assert"))
    fault.pin_line(worker.run(reduction.script(), {.stage = kEager}).place.text);
  if (report.result == Report::Result::Discrepancy && report.symptom.kind == Kind::Exception) {
    if (report.is_caught) reduction.try_edit(let_exceptions_escape);
    if (!report.is_caught || !worker.run(reduction.script(), {.stage = stage}).returned())
      fault.require_escape();
  }

  const std::string start = reduction.script();
  const reducer::SourceReduction found = reduction.search(settings, stage, [&](auto& candidate) {
    return (candidate == start && !is_cut_out) || report.difference.step < 0
               ? report.difference.step
               : failing_step(worker, candidate, report);
  });
  ReducedScript result{
      .bare = found.history.back(), .queries = found.queries, .is_complete = found.is_complete};
  finish(result, worker, report, fault);
  const bool can_confirm = !report.is_flaky() && report.symptom.kind != Kind::Hang &&
                           report.symptom.kind != Kind::Memory;
  // The search can come to lean on something that only a fork has. An earlier script may not.
  for (const size_t index : std::set<size_t, std::greater<>>{found.history.size() / 2, 0}) {
    if (result.is_confirmed || !can_confirm || index + 1 == found.history.size()) continue;
    ReducedScript earlier{.bare = found.history[index], .queries = found.queries};
    finish(earlier, worker, report, fault);
    if (earlier.is_confirmed) result = earlier;
  }
  result.has_recorded_values = is_cut_out && has_recorded_values(worker, result.reproducer);
  if (result.has_recorded_values) result.reproducer.insert(0, kRecordedValuesComment);
  return result;
}

ReducedScript reduce_by_command(ScriptWorker& worker, const std::string& script,
                                const std::string& command, const ReductionSettings& settings) {
  const double started = now();
  const CommandResult first = worker.run_command(command, script, worker.settings().seconds);
  if (!first.status || !first.status->succeeded()) {
    const std::string said = shorten(last_line(first.output), 200);
    throw UserError(
        fmt::format("the test must exit with 0 for the whole script, but {}{}",
                    first.status ? "ends with " + first.status->describe() : "takes too long",
                    said.empty() ? "" : ": " + said));
  }
  const int64_t seconds =
      std::lround(std::max(kLeastCommandSeconds, kCommandSlowdown * (now() - started)));
  const auto passes = [&](ScriptWorker& own, const std::string& candidate) {
    // The command may look at the text, so it sees what the user will get.
    const CommandResult result = own.run_command(command, laid_out(own, candidate), seconds);
    return result.status && result.status->succeeded();
  };
  if (!passes(worker, script))
    throw UserError(
        "the test depends on the script's comments or layout, which reduction does not keep");
  Reduction reduction(worker, script, passes);
  reduction.try_edit([&](Node& module) { inline_siblings(module, worker); });
  for (const char* backend : {"eager", "aot_eager"}) {
    if (reduction.try_edit([&](Node& module) { set_backend(module, backend); })) break;
  }
  const reducer::SourceReduction found = reduction.search(settings, "", [](auto&) { return -1; });
  return {found.history.back(), laid_out(worker, found.history.back()), found.queries,
          found.is_complete, true};
}

}  // namespace torchrift::scripts
