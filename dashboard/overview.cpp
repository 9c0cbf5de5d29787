// What has happened since the latest finished campaign began.

#include <algorithm>

#include "corpus/finding_json.h"
#include "corpus/sql.h"
#include "dashboard/api.h"

namespace torchrift::dashboard {
namespace {

using sql::query;

constexpr size_t kMostNews = 100;

/// A campaign that has just begun must not hide what the night brought. A merged one is as recent
/// as its merge, and those of one night are merged within hours.
constexpr const char* kRecentCampaigns = R"sql(
WITH own AS (
  SELECT ifnull(max(started_at), '') AS time FROM campaigns
  WHERE kind = 'fuzz' AND settings ->> 'merged_at' IS NULL
    AND (ended_at IS NOT NULL OR unixepoch() - unixepoch(updated_at) >= ?1)),
merged AS (
  SELECT ifnull(strftime('%Y-%m-%dT%H:%M:%fZ', max(settings ->> 'merged_at'), '-12 hours'), '') AS time
  FROM campaigns),
since AS (SELECT max(own.time, merged.time) AS time FROM own, merged),
recent AS (
  SELECT id FROM campaigns, since
  WHERE ifnull(settings ->> 'merged_at', started_at) >= since.time OR updated_at > since.time))sql";

/// Each finding once, under the status that it has now. A new one that has been seen again since
/// is still new.
constexpr const char* kNews = R"sql(
SELECT id, iif(findings.status != 'fixed' AND was_new, 'new',
               iif(findings.status = 'open' AND has_regressed, 'regressed', findings.status)) AS news
FROM findings JOIN (
  SELECT finding_id, max(status = 'new') AS was_new, max(status = 'regressed') AS has_regressed
  FROM sightings WHERE is_news AND campaign_id IN recent GROUP BY finding_id) ON id = finding_id
ORDER BY gravity, count DESC, id)sql";

Json news(Store& store) {
  Json by_status;
  for (const char* status : {"new", "regressed", "changed", "fixed"})
    by_status[status] = {{"total", 0}, {"findings", Json::array()}};
  auto row = query(store.database(), std::string(kRecentCampaigns) + kNews, kSilentSeconds);
  while (row.executeStep()) {
    const auto group = by_status.find(row.getColumn("news").getString());
    if (group == by_status.end()) continue;
    group->at("total") = group->at("total").get<int64_t>() + 1;
    if (group->at("findings").size() < kMostNews)
      group->at("findings").push_back(overview_of(store.finding(row.getColumn("id"))));
  }
  return by_status;
}

}  // namespace

Json overview(Store& store) {
  auto latest =
      query(store.database(),
            "SELECT id FROM campaigns WHERE kind = 'fuzz' ORDER BY started_at DESC LIMIT 1");
  return {{"latest", latest.executeStep() ? campaign(store, latest.getColumn(0)) : Json()},
          {"news", news(store)},
          {"findings", store.database().execAndGet("SELECT count(*) FROM findings").getInt64()},
          {"pending", store.pending_count()}};
}

}  // namespace torchrift::dashboard
