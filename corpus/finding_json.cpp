#include "corpus/finding_json.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "corpus/sql.h"
#include "observations/blame.h"
#include "support/version.h"

namespace torchrift {
namespace {

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

}  // namespace

Json overview_of(const Finding& finding) {
  Json value{{"id", finding.id},
             {"title", finding.title},
             {"kind", name_of(finding.symptom.kind)},
             {"stage", finding.symptom.stage},
             {"family", finding.family},
             {"status", finding.status},
             {"count", finding.count},
             {"operators", finding.essentials.operators},
             {"first_seen", finding.first_seen},
             {"last_seen", finding.last_seen},
             {"first_version", finding.first_version},
             {"last_version", finding.last_version},
             {"silent", is_silent(finding.symptom.kind)},
             {"revision", finding.triage.revision},
             {"triage", or_null(finding.triage.decision)},
             {"note", or_null(finding.triage.note)},
             {"url", or_null(finding.triage.url)},
             {"duplicate_of", or_null(finding.triage.duplicate_of)}};
  value.update(blame_json(finding.layers, finding.culprit));
  return value;
}

Json overview_of(const Finding& finding, const Suppressions& suppressions) {
  const Suppression* known = suppressions.match(finding);
  Json value = overview_of(finding);
  value["suppressed"] =
      known == nullptr ? Json() : Json{{"reason", known->reason}, {"url", known->url}};
  return value;
}

Json versions_of(Store& store, const Finding& finding) {
  static const std::map<std::string, std::string> kResults{{"same", "fails"},
                                                           {"bad", "fails"},
                                                           {"different", "fails otherwise"},
                                                           {"gone", "passes"},
                                                           {"good", "passes"}};
  std::map<std::string, Json> latest;
  const auto note = [&](const std::string& version, const std::string& result, Json row) {
    row.update({{"version", version},
                {"result", kResults.contains(result) ? kResults.at(result) : result}});
    latest[version] = std::move(row);
  };
  for (const Bisection::Try& one : finding.bisection.tries)
    note(one.version, one.result,
         {{"detail", one.detail}, {"campaign", nullptr}, {"tried_at", nullptr}});
  for (const Json& row : sql::rows_of(sql::query(store.database(), R"sql(
         SELECT torch_version AS version, result, detail, campaign_id AS campaign, started_at AS tried_at
         FROM sightings JOIN campaigns ON campaigns.id = campaign_id JOIN targets ON targets.id = target_id
         WHERE finding_id = ? ORDER BY started_at, campaign_id)sql",
                                                 finding.id)))
    note(row.at("version"), row.at("result"), row);
  std::vector<Json> rows;
  for (auto& [version, row] : std::views::reverse(latest)) rows.push_back(std::move(row));
  std::ranges::stable_sort(rows, [](const Json& a, const Json& b) {
    return is_older(b.at("version"), a.at("version"));
  });
  return rows;
}

Json json_of(const Bisection& bisection) {
  return {{"first_bad", or_null(bisection.first_bad)},
          {"last_good", or_null(bisection.last_good)},
          {"fixed_in", or_null(bisection.fixed_in)},
          {"versions", bisection.tries}};
}

std::string sentence_of(const Bisection& bisection) {
  if (bisection.first_bad.empty()) return "None of the versions that were tried has it.";
  const std::string start =
      bisection.last_good.empty()
          ? fmt::format("It is in {}, the oldest version on which it was tried.",
                        bisection.first_bad)
          : fmt::format("It came with {}; {} passes.", bisection.first_bad, bisection.last_good);
  return start + (bisection.fixed_in.empty() ? " No later version that was tried fixes it."
                                             : fmt::format(" {} fixed it.", bisection.fixed_in));
}

Json details_of(Store& store, const Finding& finding, const Suppressions& suppressions) {
  const auto rows = [&](const char* sql) {
    return sql::rows_of(sql::query(store.database(), sql, finding.id));
  };
  Json stages = Json::array();
  for (const auto& [stage, result] : finding.stages)
    stages.push_back({{"stage", stage}, {"result", result}});
  Json value = overview_of(finding, suppressions);
  value.update(
      {{"detail", finding.detail},
       {"signature", finding.signature},
       {"frame", finding.symptom.frame},
       {"traceback", store.observations(finding).value_or(ObservedPair{}).other.failure.traceback},
       {"traits", finding.essentials.traits},
       {"extent", finding.essentials.extent},
       {"stages", stages},
       {"bisection", finding.bisection.tries.empty() ? Json() : json_of(finding.bisection)},
       {"reproducer", finding.reproducer},
       {"reduced", finding.reduced},
       {"original", finding.original},
       {"case", finding.case_id},
       {"duplicates", rows("SELECT id, title FROM findings WHERE duplicate_of = ? ORDER BY id")},
       {"versions", versions_of(store, finding)},
       {"cases", rows("SELECT id, campaign_id AS campaign, family, state, detail FROM cases "
                      "WHERE finding_id = ? ORDER BY id DESC LIMIT 20")},
       {"sightings", rows(R"sql(
          SELECT campaign_id AS campaign, started_at, torch_version, result, status, detail
          FROM sightings JOIN campaigns ON campaigns.id = campaign_id
          JOIN targets ON targets.id = target_id
          WHERE finding_id = ? ORDER BY started_at DESC, campaign_id DESC LIMIT 1000)sql")},
       {"history", rows(R"sql(
          SELECT made_at, decision, note, url, duplicate_of, split_case_id AS split, is_undone
          FROM decisions WHERE finding_id = ? ORDER BY made_at DESC, id DESC)sql")}});
  return value;
}

}  // namespace torchrift
