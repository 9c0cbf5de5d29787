#include "check/check.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <optional>

#include "check/filing.h"
#include "check/tests.h"
#include "cli/console.h"
#include "cli/scripts.h"
#include "observations/blame.h"
#include "support/text.h"

namespace torchrift::cli {
namespace {

using scripts::Checked;
using scripts::Report;
using Result = Report::Result;

/// Between two lines of progress in a log.
constexpr double kProgressSeconds = 10;

int exit_status(Result result) {
  if (result == Result::Discrepancy) return 1;
  if (result == Result::NothingCompared) return 2;
  return result == Result::Fails ? 3 : 0;
}

std::string text_of(const Report& report) {
  const Symptom& symptom = report.symptom;
  std::string text(name_of(report.result));
  if (!symptom.stage.empty() && !report.breach) text += ", first at the stage " + symptom.stage;
  text += fmt::format(": {}\n", report.detail);
  if (const ScriptPlace& place = report.place; place.line > 0) {
    text += fmt::format("  {}line {}: {}\n", place.file.empty() ? "" : place.file + ", ",
                        place.line, shorten(place.text, 200));
  }
  if (symptom.frame.find('/') != std::string::npos)
    text += fmt::format("  raised in {}\n", symptom.frame);
  for (const auto& [label, line] : blame_lines(report.layers(), report.culprit))
    text += fmt::format("  {}: {}\n", label, line);
  if (report.is_flaky())
    text += fmt::format("  flaky: seen in {} of {} runs\n", report.showings, report.runs);
  for (const std::string& part : report.not_compared) {
    if (part != report.detail) text += fmt::format("  not compared: {}\n", part);
  }
  if (!report.cure.empty()) text += report.cure + "\n";
  return text;
}

Json json_of(const Report& report) {
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json value{{"verdict", name_of(report.result)},
             {"stage", or_null(report.symptom.stage)},
             {"detail", report.detail},
             {"not_compared", report.not_compared}};
  value.update(blame_json(report.layers(), report.culprit));
  if (const auto& breach = report.breach)
    value.update({{"law", breach->law}, {"module", breach->layer}, {"module_type", breach->type}});
  if (!report.difference.verdict.evidence.name.empty())
    value["path"] = report.difference.verdict.evidence.name;
  if (report.place.line > 0) {
    value.update({{"file", or_null(report.place.file)},
                  {"line", report.place.line},
                  {"code", report.place.text}});
  }
  if (report.runs == 0) return value;
  value.update({{"kind", name_of(report.symptom.kind)},
                {"exception", or_null(report.symptom.type)},
                {"frame", or_null(report.symptom.frame)},
                {"traceback", or_null(report.traceback)},
                {"cure", or_null(report.cure)},
                {"flaky", report.is_flaky()},
                {"rate", static_cast<double>(report.showings) / report.runs}});
  return value;
}

/// Returns the keys that name the finding.
Json file(const Options& options, ScriptWorker& worker, const Checked& checked,
          std::optional<StatusLine>& status) {
  const auto progress = [&](const std::string& text) { status->update(text); };
  Store store(options.database, Store::Mode::CreateIfMissing);
  const scripts::Filed filed =
      scripts::file_discrepancy(store, worker, checked.script, checked.report, progress);
  status.emplace(kProgressSeconds);
  if (!options.json) {
    print(fmt::format("{}{} {}. For its smallest form: {}\n",
                      checked.test.empty() ? "" : checked.test + ": ",
                      filed.is_new ? "Stored as the new finding" : "One more case of the finding",
                      filed.id, command_line(options, "reduce " + filed.id)));
  }
  return {{"finding", filed.id}, {"is_new", filed.is_new}};
}

std::vector<std::string> left_out_of(const std::vector<Checked>& tests) {
  std::vector<std::string> parts;
  for (const Checked& checked : tests) {
    for (const std::string& part : checked.report.not_compared)
      parts.push_back(checked.test + ": " + part);
  }
  return parts;
}

}  // namespace

int check(const Options& options) {
  const LoadedScript script = load_script(options);
  const bool stores = !options.script.no_store;
  // A database that cannot be used should say so before the runs, not after them.
  if (stores && std::filesystem::exists(options.database))
    Store(options.database, Store::Mode::MustExist);
  std::optional<StatusLine> status(std::in_place, kProgressSeconds);
  const scripts::Progress progress = [&](const std::string& text) { status->update(text); };
  const std::vector<Checked> all = scripts::check_each(*script.worker, script.text, progress);
  const Checked& gravest = scripts::gravest(all);
  status.emplace(kProgressSeconds);
  for (const Checked& checked : all) {
    const std::string text =
        (checked.test.empty() ? "" : checked.test + ": ") + text_of(checked.report);
    // The search for a cause takes long, and JSON comes only after it.
    if (!options.json) {
      print(text);
    } else if (stores && checked.report.result == Result::Discrepancy) {
      status->say(split_lines(text).at(0));
    }
  }

  Json value;
  Json tests = Json::array();
  for (const Checked& checked : all) {
    Json own = json_of(checked.report);
    if (stores && checked.report.result == Result::Discrepancy)
      own.update(file(options, *script.worker, checked, status));
    if (!checked.test.empty()) own["test"] = checked.test;
    if (&checked == &gravest) value = own;
    tests.push_back(std::move(own));
  }
  value["reading"] = script.notes;
  if (!gravest.test.empty()) {
    value.update({{"tests", tests}, {"not_compared", left_out_of(all)}});
  }
  if (options.json) print_json(value);
  return exit_status(gravest.report.result);
}

}  // namespace torchrift::cli
