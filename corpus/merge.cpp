#include "corpus/merge.h"

#include <fmt/format.h>

#include <filesystem>

#include "corpus/history.h"
#include "corpus/sql.h"
#include "support/error.h"

namespace torchrift {
namespace {

using sql::query;

/// Row ids differ between databases; targets match by content, campaigns and cases by `uid`.
/// `WHERE true` tells SQLite's parser that the ON which follows is no join's.
constexpr const char* kMapTargets = R"sql(
INSERT OR IGNORE INTO targets (python, python_version, torch_version, pyro_version, compiler)
SELECT python, python_version, torch_version, pyro_version, compiler FROM other.targets;
CREATE TEMP TABLE target_ids AS
SELECT theirs.id AS theirs, ours.id AS ours FROM other.targets AS theirs JOIN main.targets AS ours
USING (python, python_version, torch_version, pyro_version, compiler))sql";

constexpr const char* kNameCampaigns = R"sql(
CREATE TEMP TABLE campaign_uids AS
SELECT id, uid NOT IN (SELECT uid FROM main.campaigns) AS is_new,
       iif(?1 = '' OR uid IN (SELECT uid FROM main.campaigns), uid, ?1) AS uid
FROM other.campaigns)sql";

constexpr const char* kAddRows = R"sql(
INSERT INTO campaigns (uid, kind, target_id, started_at, updated_at, ended_at, settings, summary)
SELECT campaign_uids.uid, kind, ours, started_at, updated_at, ended_at,
       iif(campaign_uids.uid != campaigns.uid, settings,
           json_patch(settings, json_object('merged_at', strftime('%Y-%m-%dT%H:%M:%fZ')))),
       summary
FROM other.campaigns JOIN campaign_uids USING (id) JOIN target_ids ON theirs = target_id
WHERE true ORDER BY started_at
ON CONFLICT DO UPDATE
SET (updated_at, ended_at, summary) = (excluded.updated_at, excluded.ended_at, excluded.summary)
WHERE excluded.updated_at > updated_at;
CREATE TEMP TABLE campaign_ids AS
SELECT campaign_uids.id AS theirs, ours.id AS ours, is_new
FROM campaign_uids JOIN main.campaigns AS ours USING (uid);

INSERT OR IGNORE INTO samples
SELECT ours, seconds, cases, findings, features FROM other.samples
JOIN campaign_ids ON theirs = campaign_id JOIN campaign_uids ON campaign_uids.id = theirs
WHERE uid IN (SELECT uid FROM other.campaigns WHERE id = theirs);
INSERT INTO coverage
SELECT ours, kind, name, route, count FROM other.coverage
JOIN campaign_ids ON theirs = campaign_id WHERE is_new
ON CONFLICT DO UPDATE SET count = count + excluded.count;
INSERT OR IGNORE INTO corpus (target_id, hash, family, program, features)
SELECT ours, hash, family, program, features FROM other.corpus
JOIN target_ids ON theirs = target_id ORDER BY id;

INSERT INTO cases (uid, campaign_id, finding_id, state, family, attempts, is_split, symptom, detail,
                   original, reduced)
SELECT uid, ours, (SELECT id FROM finding_ids WHERE theirs = finding_id), state, family, attempts, is_split, symptom, detail, original, reduced
FROM other.cases JOIN campaign_ids ON theirs = campaign_id WHERE true ORDER BY id
ON CONFLICT DO UPDATE SET (finding_id, state, attempts, symptom, detail, reduced) =
  (excluded.finding_id, excluded.state, excluded.attempts, excluded.symptom, excluded.detail,
   excluded.reduced)
WHERE state = 'pending' AND is_split = excluded.is_split
  AND (excluded.state != 'pending' OR excluded.attempts > attempts);
CREATE TEMP TABLE case_ids (theirs INTEGER PRIMARY KEY, ours INTEGER);
INSERT INTO case_ids
SELECT theirs.id, ours.id FROM other.cases AS theirs JOIN main.cases AS ours USING (uid);
INSERT OR IGNORE INTO observations
SELECT ours, program, eager, other, float64 FROM other.observations
JOIN case_ids ON theirs = case_id;

INSERT OR IGNORE INTO findings (id, title, kind, gravity, stage, family, essentials, case_id,
                                signature, evidence, reproducer)
SELECT named.id, title, kind, gravity, stage, family, named.essentials, ours, named.signature,
       evidence, reproducer
FROM other.findings JOIN case_ids ON case_ids.theirs = case_id
JOIN finding_ids AS named ON named.theirs = findings.id;
INSERT INTO sightings (finding_id, campaign_id, result, detail)
SELECT (SELECT id FROM finding_ids WHERE theirs = finding_id), ours, result, detail
FROM other.sightings
JOIN campaign_ids ON theirs = campaign_id WHERE true
ON CONFLICT DO UPDATE SET (result, detail) = ('same', '') WHERE excluded.result = 'same';
INSERT INTO decisions (uid, finding_id, made_at, decision, note, url, duplicate_of, split_case_id,
                       is_undone)
SELECT uid, (SELECT id FROM finding_ids WHERE theirs = finding_id), made_at, decision, note, url,
       ifnull((SELECT id FROM finding_ids WHERE theirs = duplicate_of), duplicate_of), ours, is_undone
FROM other.decisions LEFT JOIN case_ids ON theirs = split_case_id WHERE true ORDER BY id
ON CONFLICT DO UPDATE SET is_undone = max(is_undone, excluded.is_undone);

DROP TABLE target_ids;
DROP TABLE campaign_uids;
DROP TABLE campaign_ids;
DROP TABLE case_ids)sql";

/// Two findings with one id are two causes when the other's lies outside the extent of ours.
void name_findings(SQLite::Database& database) {
  database.exec(R"sql(
    CREATE TEMP TABLE finding_ids (theirs TEXT PRIMARY KEY, id, signature, essentials);
    INSERT INTO finding_ids SELECT id, id, signature, essentials FROM other.findings)sql");
  auto row = query(database, R"sql(
    SELECT id, concat_ws(char(10), nullif(ours.evidence ->> 'plain_title', ''), ours.title) AS title,
           ours.essentials AS ours, theirs.essentials AS theirs, theirs.signature
    FROM other.findings AS theirs JOIN main.findings AS ours USING (id))sql");
  while (row.executeStep()) {
    Json essentials = sql::json_in(row, "theirs");
    Extent extent = essentials.value("extent", Extent{});
    const Facets excluded =
        sql::json_in(row, "ours").value("extent", Extent{}).excluded(extent.own);
    if (excluded.empty()) continue;
    extent.beside = row.getColumn("title").getString();
    essentials["extent"] = extent;
    const std::string signature = signature_outside(row.getColumn("signature"), excluded);
    query(database,
          "UPDATE finding_ids SET (id, signature, essentials) = (?, ?, ?) WHERE theirs = ?",
          id_of(signature), signature, dump(essentials), row.getColumn("id").getString())
        .exec();
  }
}

Merged totals(SQLite::Database& database) {
  const auto count = [&](const char* table) {
    return database.execAndGet(fmt::format("SELECT count(*) FROM main.{}", table)).getInt64();
  };
  return {count("campaigns"), count("findings"), count("cases"), count("corpus")};
}

Merged merge_attached(SQLite::Database& database, const std::string& campaign_uid) {
  auto transaction = sql::begin(database);
  // Findings and cases refer to each other.
  database.exec("PRAGMA defer_foreign_keys = ON");
  const Merged before = totals(database);
  database.exec(kMapTargets);
  query(database, kNameCampaigns, campaign_uid).exec();
  name_findings(database);
  database.exec(kAddRows);
  for (auto row = query(database, "SELECT id FROM finding_ids"); row.executeStep();) {
    for (const auto derive : {history::recount, history::derive_status, history::derive_triage})
      derive(database, row.getColumn(0));
  }
  history::break_cycles(database);
  database.exec("DROP TABLE finding_ids");
  const Merged after = totals(database);
  transaction.commit();
  return {after.campaigns - before.campaigns, after.findings - before.findings,
          after.cases - before.cases, after.corpus - before.corpus};
}

}  // namespace

Merged merge(Store& store, const std::string& other_path, const std::string& campaign_uid) {
  SQLite::Database& database = store.database();
  static_cast<void>(
      Store(other_path, Store::Mode::MustExist));  // says what is wrong with it, and migrates it
  if (std::filesystem::equivalent(other_path, database.getFilename())) return {};
  query(database, "ATTACH ? AS other", std::filesystem::absolute(other_path).string()).exec();
  try {
    const Merged merged = merge_attached(database, campaign_uid);
    database.exec("DETACH other");
    return merged;
  } catch (const SQLite::Exception& error) {
    database.tryExec("DETACH other");
    throw UserError(fmt::format("cannot merge {}: {}", other_path, error.what()));
  }
}

}  // namespace torchrift
