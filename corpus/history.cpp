#include "corpus/history.h"

#include <array>
#include <vector>

#include "corpus/sql.h"
#include "support/version.h"

namespace torchrift::history {
namespace {

using sql::query;

// In the order of `Sighting::Result`.
constexpr std::array kResults{"same", "different", "gone"};

std::string status_after(const std::string& status, const std::string& result) {
  if (result == "gone") return "fixed";
  if (status.empty()) return "new";
  if (result == "different") return "changed";
  return status == "fixed" ? "regressed" : "open";
}

}  // namespace

void add_sighting(SQLite::Database& database, int64_t campaign_id, const std::string& finding_id,
                  const Sighting& sighting) {
  const int changed = query(database, R"sql(
    INSERT INTO sightings (finding_id, campaign_id, result, detail) VALUES (?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET result = excluded.result, detail = excluded.detail
    WHERE result != 'same')sql",
                            finding_id, campaign_id,
                            kResults.at(static_cast<size_t>(sighting.result)), sighting.detail)
                          .exec();
  if (changed > 0) derive_status(database, finding_id);
}

void derive_status(SQLite::Database& database, const std::string& finding_id) {
  struct Row {
    int64_t campaign_id;
    std::string result;
    std::string version;
    std::string time;
  };
  std::vector<Row> rows;
  auto row = query(database, R"sql(
    SELECT campaign_id, result, torch_version, started_at FROM sightings
    JOIN campaigns ON campaigns.id = campaign_id JOIN targets ON targets.id = target_id
    WHERE finding_id = ? ORDER BY started_at, campaign_id)sql",
                   finding_id);
  while (row.executeStep())
    rows.push_back({row.getColumn(0), row.getColumn(1), row.getColumn(2), row.getColumn(3)});

  std::string status;
  std::vector<const Row*> seen;
  std::string newest;
  for (const Row& sighting : rows) {
    const std::string before = status;
    // What an older PyTorch does neither fixes a bug nor brings it back.
    if (is_older(sighting.version, newest)) {
      if (status == "new" || status == "regressed") status = "open";
    } else {
      status = status_after(status, sighting.result);
      newest = sighting.version;
    }
    query(database,
          "UPDATE sightings SET status = ?1, is_news = ?2 WHERE finding_id = ?3 AND "
          "campaign_id = ?4 AND (status, is_news) != (?1, ?2)",
          status, static_cast<int>(status != before && status != "open"), finding_id,
          sighting.campaign_id)
        .exec();
    if (sighting.result == "same") seen.push_back(&sighting);
  }
  if (seen.empty()) return;
  query(database,
        "UPDATE findings SET status = ?, first_version = ?, first_seen = ?, last_version = ?, "
        "last_seen = ? WHERE id = ?",
        status, seen.front()->version, seen.front()->time, seen.back()->version, seen.back()->time,
        finding_id)
      .exec();
}

void derive_triage(SQLite::Database& database, const std::string& finding_id) {
  query(database, R"sql(
    UPDATE findings SET (decision, note, url, duplicate_of) = (
      SELECT decision, note, url, duplicate_of FROM (
        SELECT decision, note, url, duplicate_of, made_at, id FROM decisions
        WHERE finding_id = ?1 AND NOT is_undone
        UNION ALL SELECT '', '', '', '', '', 0)
      ORDER BY made_at DESC, id DESC LIMIT 1)
    WHERE id = ?1)sql",
        finding_id)
      .exec();
}

void break_cycles(SQLite::Database& database) {
  database.exec(R"sql(
    WITH RECURSIVE reach (start, id) AS (
      SELECT id, duplicate_of FROM findings WHERE duplicate_of != ''
      UNION SELECT start, duplicate_of FROM reach JOIN findings USING (id) WHERE duplicate_of != '')
    UPDATE findings SET decision = '', duplicate_of = ''
    WHERE id IN (SELECT start FROM reach GROUP BY start HAVING min(id) = start))sql");
}

void recount(SQLite::Database& database, const std::string& finding_id) {
  query(database,
        "UPDATE findings SET count = (SELECT count(*) FROM cases WHERE finding_id = ?1) "
        "WHERE id = ?1",
        finding_id)
      .exec();
}

}  // namespace torchrift::history
