#include "corpus/decisions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "corpus/history.h"
#include "corpus/sql.h"
#include "support/error.h"
#include "support/markup.h"

namespace torchrift {
namespace {

using sql::query;

constexpr size_t kLongestNote = 20'000;

/// Whether the links from `start` lead to `id`. An old database may hold a cycle elsewhere.
bool leads_to(Store& store, std::string start, const std::string& id) {
  for (std::set<std::string> seen; !start.empty() && seen.insert(start).second;) {
    if (start == id) return true;
    auto link = query(store.database(), "SELECT duplicate_of FROM findings WHERE id = ?", start);
    start = link.executeStep() ? link.getColumn(0).getString() : "";
  }
  return false;
}

std::string checked_original(Store& store, const Finding& finding, const std::string& id) {
  std::string original = store.finding(id).id;
  if (leads_to(store, original, finding.id))
    throw UserError(fmt::format("that would make {} a duplicate of itself", finding.id));
  return original;
}

void require_unchanged(Store& store, const Revisions& seen) {
  for (const auto& [id, revision] : seen) {
    if (store.finding(id).triage.revision != revision)
      throw StaleDecision(
          fmt::format("the triage of {} has changed meanwhile; look at it again", id));
  }
}

Triage changed(Store& store, const Finding& finding, const TriageChange& change) {
  Triage triage = finding.triage;
  if (change.decision && change.duplicate_of)
    throw UserError("give either a decision or the finding that this one duplicates");
  if (change.decision) {
    if (std::ranges::find(kDecisions, *change.decision) == kDecisions.end()) {
      throw UserError(fmt::format("unknown decision '{}'; the decisions are {}", *change.decision,
                                  fmt::join(kDecisions, ", ")));
    }
    triage.decision = *change.decision == "untriaged" ? "" : *change.decision;
    triage.duplicate_of.clear();
  }
  if (change.duplicate_of) {
    triage.decision = "duplicate";
    triage.duplicate_of = checked_original(store, finding, *change.duplicate_of);
  }
  triage.note = change.note.value_or(triage.note);
  if (triage.note.size() > kLongestNote)
    throw UserError(fmt::format("a note may have at most {} bytes", kLongestNote));
  triage.url = change.url.value_or(triage.url);
  if (change.url && !triage.url.empty() && !is_web_address(triage.url))
    throw UserError("the link must start with https:// or http://, and have no spaces");
  return triage;
}

void split_off(SQLite::Database& database, const Finding& finding, int64_t case_id) {
  if (case_id == finding.case_id)
    throw UserError(fmt::format("case {} is the one that {} shows", case_id, finding.id));
  const int changed_rows =
      query(database,
            "UPDATE cases SET finding_id = NULL, state = 'pending', is_split = 1, attempts = 0 "
            "WHERE id = ? AND finding_id = ? AND family != 'script'",
            case_id, finding.id)
          .exec();
  if (changed_rows == 0) {
    throw UserError(
        fmt::format("{} has no generated case {}; `show` lists its cases", finding.id, case_id));
  }
  history::recount(database, finding.id);
}

void rejoin(SQLite::Database& database, const std::string& finding_id, int64_t case_id) {
  auto grown = query(database,
                     "SELECT id, (SELECT count(*) FROM decisions WHERE finding_id = findings.id "
                     "AND NOT is_undone) FROM findings WHERE case_id = ? AND id != ?",
                     case_id, finding_id);
  const std::string other = grown.executeStep() ? grown.getColumn(0).getString() : "";
  if (!other.empty() && grown.getColumn(1).getInt() > 0)
    throw UserError(fmt::format("the case has become {}; undo the triage of that first", other));
  grown.reset();
  query(database,
        "UPDATE cases SET finding_id = ?, state = 'duplicate', is_split = 0 "
        "WHERE id = ? OR finding_id = ?",
        finding_id, case_id, other)
      .exec();
  for (const char* table : {"sightings", "decisions"})
    query(database, fmt::format("DELETE FROM {} WHERE finding_id = ?", table), other).exec();
  query(database, "DELETE FROM findings WHERE id = ?", other).exec();
  history::recount(database, finding_id);
}

void decide_one(Store& store, const std::string& id, const TriageChange& change) {
  SQLite::Database& database = store.database();
  const Finding finding = store.finding(id);
  const Triage triage = changed(store, finding, change);
  if (change.split) split_off(database, finding, *change.split);
  query(database,
        "INSERT INTO decisions (finding_id, decision, note, url, duplicate_of, split_case_id) "
        "VALUES (?, ?, ?, ?, ?, nullif(?, 0))",
        finding.id, triage.decision, triage.note, triage.url, triage.duplicate_of,
        change.split.value_or(0))
      .exec();
  history::derive_triage(database, finding.id);
}

void undo_one(Store& store, const std::string& id) {
  SQLite::Database& database = store.database();
  const Finding finding = store.finding(id);
  auto latest = query(database, R"sql(
    UPDATE decisions SET is_undone = 1 WHERE id = (
      SELECT id FROM decisions WHERE finding_id = ? AND NOT is_undone ORDER BY made_at DESC, id DESC)
    RETURNING split_case_id)sql",
                      finding.id);
  if (!latest.executeStep()) throw UserError(fmt::format("{} has no triage to undo", finding.id));
  const int64_t split_case = latest.getColumn(0).getInt64();
  latest.reset();
  if (split_case != 0) rejoin(database, finding.id, split_case);
  history::derive_triage(database, finding.id);
  const std::string original = store.finding(finding.id).triage.duplicate_of;
  if (original != finding.triage.duplicate_of && leads_to(store, original, finding.id)) {
    throw UserError(
        fmt::format("that would make {} a duplicate of {} again, which is now a duplicate of it",
                    finding.id, original));
  }
}

}  // namespace

void decide(Store& store, const std::vector<std::string>& ids, const TriageChange& change,
            const Revisions& seen) {
  auto transaction = sql::begin(store.database());
  require_unchanged(store, seen);
  for (const std::string& id : ids) decide_one(store, id, change);
  transaction.commit();
}

void undo_decision(Store& store, const std::vector<std::string>& ids, const Revisions& seen) {
  auto transaction = sql::begin(store.database());
  require_unchanged(store, seen);
  for (const std::string& id : ids) undo_one(store, id);
  transaction.commit();
}

}  // namespace torchrift
