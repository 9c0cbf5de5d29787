#include "cli/findings.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/draft.h"
#include "cli/outcome.h"
#include "corpus/finding_json.h"
#include "corpus/issue_draft.h"
#include "observations/blame.h"
#include "support/text.h"

namespace torchrift::cli {
namespace {

constexpr size_t kTracebackLines = 12;

std::string indented_tail(const std::string& text, size_t most_lines = SIZE_MAX) {
  const std::vector<std::string> lines = split_lines(trim(text));
  std::string shown;
  for (size_t i = lines.size() - std::min(most_lines, lines.size()); i < lines.size(); ++i) {
    shown += lines[i].empty() ? "\n" : fmt::format("    {}\n", shorten(lines[i], 200));
  }
  return shown;
}

}  // namespace

std::string announcement(const Finding& finding) {
  return fmt::format("found {} [{}] {}", finding.id, finding.symptom.stage, finding.title);
}

std::string findings_table(const std::vector<Finding>& findings) {
  constexpr auto kRow = "{:<10}  {:<9}  {:<{}}  {:<13}  {:>5}  {}{}\n";
  size_t width = 11;
  for (const Finding& finding : findings) width = std::max(width, finding.symptom.stage.size());
  std::string table =
      fmt::format(kRow, "ID", "STATUS", "STAGE", width, "KIND", "CASES", "", "TITLE");
  for (const Finding& finding : findings) {
    const std::string& decision = finding.triage.decision;
    table += fmt::format(kRow, finding.id, finding.status, finding.symptom.stage, width,
                         name_of(finding.symptom.kind), finding.count,
                         decision.empty() ? "" : fmt::format("({}) ", decision), finding.title);
  }
  return table;
}

std::string triage_lines(const Triage& triage) {
  std::string lines =
      fmt::format("Triage      {}{}\n", triage.decision.empty() ? "none" : triage.decision,
                  triage.duplicate_of.empty() ? "" : " of " + triage.duplicate_of);
  if (!triage.url.empty()) lines += fmt::format("Upstream    {}\n", triage.url);
  if (!triage.note.empty()) lines += fmt::format("Note        {}\n", triage.note);
  return lines;
}

int list(const Options& options) {
  Store store(options.database, Store::Mode::MustExist);
  const std::vector<Finding> findings = store.findings();
  if (options.json) {
    Json rows = Json::array();
    const Suppressions suppressions = suppressions_of(options);
    for (const Finding& finding : findings) rows.push_back(overview_of(finding, suppressions));
    print_json(rows);
    return 0;
  }
  print(findings.empty()
            ? fmt::format("No findings yet. To look for some: {}\n", command_line(options, "fuzz"))
            : findings_table(findings));
  if (const int64_t pending = store.pending_count(); pending > 0) {
    StatusLine().say(fmt::format("{} not yet reduced. To finish: {}", plural(pending, "more case"),
                                 command_line(options, "reduce")));
  }
  return 0;
}

int show(const Options& options) {
  Store store(options.database, Store::Mode::MustExist);
  const Finding finding = store.finding(options.id.value_or(""));
  const Suppressions suppressions = suppressions_of(options);
  const Json details = details_of(store, finding, suppressions);
  if (options.json) {
    print_json(details);
    return 0;
  }
  const std::string traceback = details.at("traceback");
  std::vector<std::string> cases;
  for (const Json& item : details.at("cases")) cases.push_back(dump(item.at("id")));
  print(fmt::format("{}  {}\n\n{}\n{}\n\n", finding.id, finding.title,
                    indented_tail(finding.reproducer), finding.detail));
  if (!traceback.empty())
    print(fmt::format("The traceback ends:\n{}\n", indented_tail(traceback, kTracebackLines)));
  if (!finding.symptom.frame.empty()) print(fmt::format("Raised in   {}\n", finding.symptom.frame));
  print(fmt::format("Kind        {}\nStage       {}\nFamily      {}\nStatus      {}\n",
                    name_of(finding.symptom.kind), finding.symptom.stage, finding.family,
                    finding.status));
  for (const auto& [label, line] : blame_lines(finding.layers, finding.culprit))
    print(fmt::format("{:<12}{}\n", label, line));
  const Extent& extent = finding.essentials.extent;
  for (const auto& [label, facets] :
       {std::pair{"Fails for", &extent.fails}, {"Passes for", &extent.passes}}) {
    if (!facets->empty()) print(fmt::format("{:<12}{}\n", label, described(*facets)));
  }
  print(fmt::format("Cases       {} (latest: {})\n", finding.count, join(cases, ", ")));
  print(fmt::format("First seen  {:.10}, PyTorch {}\nLast seen   {:.10}, PyTorch {}\n",
                    finding.first_seen, finding.first_version, finding.last_seen,
                    finding.last_version));
  constexpr size_t kMostVersions = 12;
  const Json& versions = details.at("versions");
  for (size_t i = 0; versions.size() > 1 && i < std::min(versions.size(), kMostVersions); ++i) {
    print(fmt::format("{:<12}{:<12}  {}\n", i == 0 ? "Versions" : "",
                      versions[i].at("version").get<std::string>(),
                      versions[i].at("result").get<std::string>()));
  }
  for (const Json& other : details.at("duplicates"))
    print(fmt::format("Duplicate   {}\n", other.at("id").get<std::string>()));
  if (!finding.bisection.tries.empty())
    print(fmt::format("Releases    {}\n", sentence_of(finding.bisection)));
  print(triage_lines(finding.triage));
  if (const Suppression* known = suppressions.match(finding))
    print(fmt::format("Known       {}\n", known->explanation()));
  print(fmt::format("\nTo save the script: {} > repro.py\n",
                    command_line(options, "repro " + finding.id)));
  return 0;
}

int report(const Options& options) {
  Store store(options.database, Store::Mode::MustExist);
  const Finding finding = store.finding(options.id.value_or(""));
  if (!options.output.empty()) write_trace(options, finding);
  const std::string draft = issue_draft(
      store, finding, {environment_of(options, store.target_of(finding)), options.output});
  if (options.json) {
    print_json({{"id", finding.id}, {"title", finding.title}, {"report", draft}});
  } else {
    print(draft);
  }
  return 0;
}

int repro(const Options& options) {
  const Finding finding =
      Store(options.database, Store::Mode::MustExist).finding(options.id.value_or(""));
  if (options.json) {
    print_json({{"id", finding.id}, {"reproducer", finding.reproducer}});
  } else {
    print(finding.reproducer);
  }
  return 0;
}

}  // namespace torchrift::cli
