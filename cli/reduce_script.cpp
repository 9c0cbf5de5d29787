// `reduce` for a user's script, and for a finding that came from one.

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "check/cut_outs.h"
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
  std::vector<std::string> data_files;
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

/// Beside the output. Without one, the data stays in the script.
void move_data_to_files(const Options& options, ScriptWorker& worker, Outcome& outcome) {
  if (options.output.empty() || !outcome.reduced.has_recorded_values) return;
  std::string& script = outcome.reduced.reproducer;
  script = scripts::with_data_in_files(worker, script, [&](const std::string& bytes) {
    // Named by its content, so that no other file is overwritten.
    const fs::path path =
        fs::path(options.output)
            .replace_extension(fmt::format("{:08x}.pt", stable_hash(bytes) >> 32));
    write_file(path, bytes);
    outcome.data_files.push_back(path);
    return path.filename().string();
  });
}

int present(const Options& options, const Outcome& outcome, size_t lines_before, double started) {
  const scripts::ReducedScript& reduced = outcome.reduced;
  const size_t lines_after = count_nonblank_lines(reduced.reproducer);
  if (!options.output.empty()) write_file(options.output, reduced.reproducer);
  if (!reduced.is_confirmed)
    StatusLine().say(
        "the result has not been seen to fail in a new process; `check` shows its fault");
  if (reduced.has_recorded_values) {
    StatusLine().say("it holds recorded values, which may be weights of your model" +
                     (outcome.data_files.empty() ? "" : ": " + join(outcome.data_files, ", ")));
  }
  if (!options.json) {
    if (options.output.empty()) print(reduced.reproducer);
    StatusLine().say(fmt::format("{} lines, from {}; queries: {}{}", lines_after, lines_before,
                                 reduced.queries, reduced.is_complete ? "" : "; stopped early"));
    return 0;
  }
  Json value{{"lines_before", lines_before},
             {"lines_after", lines_after},
             {"queries", reduced.queries},
             {"complete", reduced.is_complete},
             {"confirmed", reduced.is_confirmed},
             {"reproducer", reduced.reproducer},
             {"seconds", now() - started},
             {"data_files", outcome.data_files},
             {"recorded_values", reduced.has_recorded_values}};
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
  Outcome outcome = run_reduction(options, script, started);
  move_data_to_files(options, *script.worker, outcome);
  return present(options, outcome, count_nonblank_lines(script.text), started);
}

int reduce_script_finding(const Options& options, Store& store, Finding finding,
                          const std::string& bare) {
  const double started = now();
  require_usable_output(options);
  const size_t lines_before = count_nonblank_lines(finding.reproducer);
  const LoadedScript script = load_script(options, bare);
  Outcome outcome = run_reduction(options, script, started);
  // A campaign has more names for stages than a script.
  Symptom symptom = finding.symptom;
  if (outcome.report && bare != finding.reduced) symptom.stage = outcome.report->symptom.stage;
  const bool is_same = outcome.report && outcome.report->result == Report::Result::Discrepancy &&
                       is_alike(outcome.report->symptom, symptom);
  if (is_same && outcome.reduced.is_confirmed) {
    if (bare == finding.reduced) finding.reduced = outcome.reduced.bare;
    finding.reproducer = outcome.reduced.reproducer;
    store.replace_reproducer(finding, outcome.report->difference.observed);
  }
  move_data_to_files(options, *script.worker, outcome);
  return present(options, outcome, lines_before, started);
}

}  // namespace torchrift::cli
