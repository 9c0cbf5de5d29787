#include "corpus/finding_json.h"

#include "corpus/sql.h"

namespace torchrift {
namespace {

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

}  // namespace

Json overview_of(const Finding& finding) {
  return {{"id", finding.id},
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
          {"triage", or_null(finding.triage.decision)},
          {"note", or_null(finding.triage.note)},
          {"url", or_null(finding.triage.url)},
          {"duplicate_of", or_null(finding.triage.duplicate_of)}};
}

Json details_of(Store& store, const Finding& finding, const Suppressions& suppressions) {
  const auto rows = [&](const char* sql) {
    return sql::rows_of(sql::query(store.database(), sql, finding.id));
  };
  Json stages = Json::array();
  for (const auto& [stage, result] : finding.stages)
    stages.push_back({{"stage", stage}, {"result", result}});
  const Suppression* known = suppressions.match(finding);
  Json value = overview_of(finding);
  value.update(
      {{"detail", finding.detail},
       {"signature", finding.signature},
       {"frame", finding.symptom.frame},
       {"traceback", store.observations(finding).value_or(ObservedPair{}).other.failure.traceback},
       {"traits", finding.essentials.traits},
       {"extent", finding.essentials.extent},
       {"stages", stages},
       {"reproducer", finding.reproducer},
       {"reduced", finding.reduced},
       {"original", finding.original},
       {"case", finding.case_id},
       {"suppressed",
        known == nullptr ? Json() : Json{{"reason", known->reason}, {"url", known->url}}},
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
