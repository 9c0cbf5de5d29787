// Campaigns, and what they covered.

#include <fmt/format.h>

#include "corpus/sql.h"
#include "dashboard/api.h"

namespace torchrift::dashboard {
namespace {

using sql::query;
using sql::rows_of;

constexpr std::string_view kSelectCampaigns = R"sql(
SELECT campaigns.id, kind, started_at, ended_at, torch_version, pyro_version, python_version,
  compiler, {0},
  CASE WHEN ended_at IS NOT NULL THEN 'ended'
       WHEN unixepoch() - unixepoch(updated_at) < {2} THEN 'running' ELSE 'silent' END AS state,
  summary ->> 'seconds' AS seconds, summary ->> 'cases' AS cases, summary ->> 'features' AS features,
  summary ->> 'replayed' AS replayed, summary ->> 'to_replay' AS to_replay,
  (SELECT count(*) FROM sightings WHERE campaign_id = campaigns.id AND result = 'same') AS findings
FROM campaigns JOIN targets ON targets.id = target_id {1})sql";

}  // namespace

Json list_campaigns(Store& store) {
  return {{"campaigns",
           rows_of(query(store.database(),
                         fmt::format(kSelectCampaigns, "python",
                                     "ORDER BY started_at DESC LIMIT 1000", kSilentSeconds)))}};
}

Json campaign(Store& store, int64_t id) {
  SQLite::Database& database = store.database();
  Json rows = rows_of(query(database,
                            fmt::format(kSelectCampaigns, "python, settings, summary",
                                        "WHERE campaigns.id = ?", kSilentSeconds),
                            id));
  if (rows.empty()) throw Refusal(404, fmt::format("there is no campaign {}", id));
  Json& value = rows[0];
  for (const char* key : {"settings", "summary"})
    value[key] = Json::parse(value[key].get<std::string>());
  value["samples"] = rows_of(
      query(database,
            "SELECT seconds, cases, findings, features FROM samples WHERE campaign_id = ?", id));
  const auto with_result = [&](const char* condition) {
    return rows_of(
        query(database,
              fmt::format("SELECT id, title FROM sightings JOIN findings ON id = finding_id "
                          "WHERE campaign_id = ? AND result = '{}' ORDER BY gravity, id",
                          condition),
              id));
  };
  value.update({{"seen", with_result("same")},
                {"passed", with_result("gone")},
                {"changed", with_result("different")}});
  return value;
}

Json coverage(Store& store, const std::set<Part>& known, int64_t campaign_id) {
  std::map<Part, std::map<std::string, int64_t>> counts;
  for (const Part& part : known) counts[part];
  std::set<std::string> routes;
  auto row = query(store.database(), R"sql(
    SELECT kind, name, route, count FROM coverage WHERE campaign_id IN (
      SELECT id FROM campaigns WHERE kind = 'fuzz' AND ? IN (0, id) ORDER BY started_at DESC LIMIT 30))sql",
                   campaign_id);
  while (row.executeStep()) {
    counts[{row.getColumn(0), row.getColumn(1)}][row.getColumn(2)] += row.getColumn(3).getInt64();
    routes.insert(row.getColumn(2));
  }
  Json parts = Json::array();
  for (const auto& [part, by_route] : counts)
    parts.push_back({{"kind", part.kind}, {"name", part.name}, {"by_route", by_route}});
  return {{"routes", routes}, {"parts", parts}};
}

}  // namespace torchrift::dashboard
