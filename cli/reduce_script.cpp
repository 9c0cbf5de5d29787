// `reduce` for a user's script, and for a finding that came from one.

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "check/reduction.h"
#include "check/tests.h"
#include "cli/console.h"
#include "cli/outcome.h"
#include "cli/scripts.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/text.h"
#include "triage/cause.h"

namespace torchrift::cli {
namespace {

namespace fs = std::filesystem;
using scripts::Report;

/// Before the work, so that no result is lost to a wrong path.
void require_usable_output(const Options& options) {
  if (options.output.empty()) return;
  std::error_code ignored;
  const fs::path path = fs::absolute(options.output);
  if (fs::equivalent(path, options.id.value(), ignored))
    throw UserError("-o names the input, which is never changed; choose another file");
  require_writable(options.output);
}

struct Outcome {
  scripts::ReducedScript reduced;
  /// Empty under `--test`.
  std::optional<Report> report;
};

Outcome run_reduction(const Options& options, const LoadedScript& script, double started) {
  StatusLine status;
  const scripts::ReductionSettings settings{
      .jobs = static_cast<size_t>(options.campaign.jobs),
      .should_stop = [&](size_t lines, int64_t queries) {
        status.update(fmt::format("reducing: {} lines, query {}", lines, queries));
        const double seconds = options.campaign.seconds;
        return is_interrupted() || (seconds > 0 && now() - started > seconds);
      }};
  if (!options.script.test.empty()) {
    catch_interrupts();
    return {scripts::reduce_by_command(*script.worker, script.text, options.script.test, settings)};
  }
  const std::vector<scripts::Checked> all =
      scripts::check_each(*script.worker, script.text, [&](auto& text) { status.update(text); });
  const auto& [test, faulty, report] = scripts::gravest(all);
  if (report.runs == 0 || report.result == Report::Result::NothingCompared) {
    throw UserError(
        fmt::format("there is no fault to keep ({}: {}); --test takes any other predicate",
                    name_of(report.result), report.detail));
  }
  catch_interrupts();
  status.say(fmt::format("keeping: {}{}", test.empty() ? "" : test + ": ", report.detail));
  if (report.is_flaky())
    status.say(
        fmt::format("the fault is flaky: seen in {} of {} runs", report.showings, report.runs));
  return {scripts::reduce(*script.worker, faulty, report, settings), report};
}

int present(const Options& options, const Outcome& outcome, size_t lines_before, double started) {
  const scripts::ReducedScript& reduced = outcome.reduced;
  const size_t lines_after = count_nonblank_lines(reduced.reproducer);
  if (!options.output.empty()) write_file(options.output, reduced.reproducer);
  if (!reduced.is_confirmed)
    StatusLine().say(
        "the result has not been seen to fail in a new process; `check` shows its fault");
  if (!options.json) {
    if (options.output.empty()) print(reduced.reproducer);
    StatusLine().say(fmt::format("{} lines, from {}; queries: {}{}", lines_after, lines_before,
                                 reduced.queries, reduced.is_complete ? "" : "; stopped early"));
    return 0;
  }
  Json value{{"lines_before", lines_before},      {"lines_after", lines_after},
             {"queries", reduced.queries},        {"complete", reduced.is_complete},
             {"confirmed", reduced.is_confirmed}, {"reproducer", reduced.reproducer},
             {"seconds", now() - started}};
  if (const auto& report = outcome.report) {
    value.update({{"verdict", name_of(report->result)},
                  {"stage", report->symptom.stage.empty() ? Json() : Json(report->symptom.stage)},
                  {"detail", report->detail},
                  {"flaky", report->is_flaky()},
                  {"rate", static_cast<double>(report->showings) / report->runs}});
  }
  print_json(value);
  return 0;
}

}  // namespace

int reduce_file(const Options& options) {
  const double started = now();
  require_usable_output(options);
  const LoadedScript script = load_script(options);
  return present(options, run_reduction(options, script, started),
                 count_nonblank_lines(script.text), started);
}

int reduce_script_finding(const Options& options, Store& store, Finding finding) {
  const double started = now();
  require_usable_output(options);
  const size_t lines_before = count_nonblank_lines(finding.reproducer);
  const Outcome outcome = run_reduction(options, load_script(options, finding.reduced), started);
  const bool is_same = outcome.report && outcome.report->result == Report::Result::Discrepancy &&
                       is_alike(outcome.report->symptom, finding.symptom);
  if (is_same && outcome.reduced.is_confirmed) {
    finding.reduced = outcome.reduced.bare;
    finding.reproducer = outcome.reduced.reproducer;
    store.replace_reproducer(finding, outcome.report->difference.observed);
  }
  return present(options, outcome, lines_before, started);
}

}  // namespace torchrift::cli
