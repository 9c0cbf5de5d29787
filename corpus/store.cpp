#include "corpus/store.h"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "corpus/schema.h"
#include "corpus/sql.h"
#include "observations/wire.h"
#include "support/error.h"
#include "support/text.h"

namespace torchrift {
namespace {

using sql::begin;
using sql::json_in;
using sql::query;

constexpr int kBusyMilliseconds = kBusySeconds * 1000;

/// Before anything is written, which could spread the damage.
void require_intact(SQLite::Database& database, const std::string& path) {
  const std::string report = database.execAndGet("PRAGMA quick_check(1)").getString();
  if (report != "ok")
    throw UserError(
        fmt::format("the database {} is corrupt ({}); sqlite3's .recover may save most of it", path,
                    last_line(report)));
}

/// In a folder that cannot be written to, SQLite could not make its index of the log. Without a
/// log, nothing is writing.
SQLite::Database connect(const std::filesystem::path& path) {
  const bool is_frozen = access(path.parent_path().c_str(), W_OK) != 0 &&
                         std::filesystem::exists(path) &&
                         !std::filesystem::exists(path.string() + "-wal");
  if (!is_frozen)
    return {path.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE, kBusyMilliseconds};
  std::string address = "file:";
  for (const unsigned char letter : path.string()) address += fmt::format("%{:02x}", letter);
  return {address + "?immutable=1", SQLite::OPEN_READONLY | SQLite::OPEN_URI};
}

SQLite::Database open(const std::string& path, Store::Mode mode) {
  std::error_code ignored;
  if (path.empty()) throw UserError("the database's path is empty");
  if (std::filesystem::is_directory(path, ignored))
    throw UserError(fmt::format("the database {} is a folder", path));
  if (mode == Store::Mode::MustExist &&
      (!std::filesystem::exists(path, ignored) || std::filesystem::is_empty(path, ignored))) {
    throw UserError(
        fmt::format("there is no database {}; `fuzz` makes one, and --db names another", path));
  }
  if (mode == Store::Mode::CreateIfMissing && std::filesystem::exists(path, ignored) &&
      access(path.c_str(), W_OK) != 0)
    throw UserError(fmt::format("the database {} is read-only", path));
  try {
    // Absolute, so that a name such as :memory: is a file like any other.
    SQLite::Database database = connect(std::filesystem::absolute(path));
    bring_up_to_date(database, mode == Store::Mode::CreateIfMissing);
    if (mode == Store::Mode::CreateIfMissing) require_intact(database, path);
    database.exec("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL");
    return database;
  } catch (const SQLite::Exception& error) {
    throw UserError(fmt::format("cannot open the database {}: {}", path, error.what()));
  }
}

}  // namespace

Store::Store(const std::string& path, Mode mode) : database_(open(path, mode)) {}

int64_t Store::target_id(const Target& target) {
  auto row =
      query(database_,
            "INSERT INTO targets (python, python_version, torch_version, pyro_version, compiler) "
            "VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET python = python RETURNING id",
            target.python, target.python_version, target.torch_version, target.pyro_version,
            target.compiler);
  row.executeStep();
  const int64_t id = row.getColumn(0).getInt64();
  row.executeStep();  // commits
  return id;
}

int64_t Store::begin_campaign(const char* kind, int64_t target_id, const Json& settings) {
  query(database_, "INSERT INTO campaigns (kind, target_id, settings) VALUES (?, ?, ?)", kind,
        target_id, dump(settings))
      .exec();
  return database_.getLastInsertRowid();
}

void Store::update_campaign(int64_t campaign_id, const Json& summary, const PartCounts& parts) {
  auto transaction = begin(database_);
  query(database_,
        "UPDATE campaigns SET updated_at = strftime('%Y-%m-%dT%H:%M:%fZ'), ended_at = NULL, "
        "summary = ? WHERE id = ?",
        dump(summary), campaign_id)
      .exec();
  // Samples thin out as a campaign goes on, so that a night has a few hundred.
  query(database_, R"sql(
    INSERT OR IGNORE INTO samples
    SELECT ?1, CAST(?2 ->> 'seconds' AS INTEGER), ?2 ->> 'cases', ?2 ->> 'findings', ?2 ->> 'features'
    WHERE ?2 ->> 'seconds' >= (SELECT 1.02 * ifnull(max(seconds), 0) FROM samples WHERE campaign_id = ?1))sql",
        campaign_id, dump(summary))
      .exec();
  SQLite::Statement add(database_,
                        "INSERT INTO coverage VALUES (?, ?, ?, ?, ?) "
                        "ON CONFLICT DO UPDATE SET count = count + excluded.count");
  for (const auto& [key, count] : parts) {
    SQLite::bind(add, campaign_id, key.first.kind, key.first.name, key.second, count);
    add.exec();
    add.reset();
  }
  transaction.commit();
}

void Store::end_campaign(int64_t campaign_id, const Json& summary) {
  query(database_,
        "UPDATE campaigns SET ended_at = strftime('%Y-%m-%dT%H:%M:%fZ'), "
        "updated_at = strftime('%Y-%m-%dT%H:%M:%fZ'), summary = ? WHERE id = ?",
        dump(summary), campaign_id)
      .exec();
}

void Store::add_to_corpus(int64_t target_id, const CorpusEntry& entry) {
  // A nightly is a new target every day. The last few keep their features, for those who alternate.
  query(database_,
        "DELETE FROM corpus WHERE id IN "
        "(SELECT id FROM corpus WHERE hash = ? ORDER BY id DESC LIMIT -1 OFFSET 2)",
        static_cast<int64_t>(stable_hash(entry.program)))
      .exec();
  query(database_,
        "INSERT OR IGNORE INTO corpus (target_id, hash, family, program, features) VALUES (?, ?, "
        "?, ?, ?)",
        target_id, static_cast<int64_t>(stable_hash(entry.program)), entry.family, entry.program,
        dump(entry.features))
      .exec();
}

std::vector<CorpusEntry> Store::corpus(int64_t target_id) {
  std::vector<CorpusEntry> entries;
  auto row = query(
      database_,
      "SELECT family, program, coalesce(max(iif(target_id = ?, features, NULL)), '[]') AS features "
      "FROM corpus GROUP BY hash ORDER BY max(id)",
      target_id);
  while (row.executeStep()) {
    CorpusEntry& entry = entries.emplace_back(row.getColumn("family"), row.getColumn("program"));
    try {
      entry.features = json_in(row, "features").get<std::vector<uint32_t>>();
    } catch (const Json::exception&) {  // NOLINT(bugprone-empty-catch): a run gives them again
    }
  }
  return entries;
}

void Store::send_to_the_back(const std::string& program) {
  query(database_,
        "UPDATE corpus SET id = (SELECT max(id) + 1 FROM corpus) "
        "WHERE id = (SELECT max(id) FROM corpus WHERE hash = ?)",
        static_cast<int64_t>(stable_hash(program)))
      .exec();
}

void Store::remove_from_corpus(const std::string& program) {
  query(database_, "DELETE FROM corpus WHERE hash = ?", static_cast<int64_t>(stable_hash(program)))
      .exec();
}

int64_t Store::add_case(int64_t campaign_id, const Case& item,
                        const std::optional<ObservedPair>& observed) {
  auto transaction = begin(database_);
  query(database_,
        "INSERT INTO cases (campaign_id, state, family, symptom, detail, original, reduced) VALUES "
        "(?, 'pending', ?, ?, ?, ?, ?)",
        campaign_id, item.family, dump(item.symptom), item.detail, item.original, item.reduced)
      .exec();
  const int64_t id = database_.getLastInsertRowid();
  if (observed) save_observations(id, "original", *observed);
  transaction.commit();
  return id;
}

std::vector<Case> Store::pending_cases() {
  std::vector<Case> cases;
  auto row = query(database_,
                   "SELECT * FROM cases WHERE state IN ('pending', 'unreadable') AND "
                   "family != 'script' ORDER BY id");
  while (row.executeStep()) {
    Case& item = cases.emplace_back(row.getColumn("id"), row.getColumn("family"), Symptom{},
                                    row.getColumn("detail"), row.getColumn("original"),
                                    row.getColumn("reduced"), row.getColumn("attempts"),
                                    row.getColumn("is_split").getInt() != 0);
    try {
      item.symptom = json_in(row, "symptom");
    } catch (const std::exception& error) {
      item.unreadable = error.what();
    }
  }
  return cases;
}

void Store::set_readable(int64_t case_id, bool is_readable) {
  query(database_, "UPDATE cases SET state = ?1 WHERE id = ?3 AND state = ?2",
        is_readable ? "pending" : "unreadable", is_readable ? "unreadable" : "pending", case_id)
      .exec();
}

int64_t Store::pending_count() {
  return database_
      .execAndGet("SELECT count(*) FROM cases WHERE state = 'pending' AND family != 'script'")
      .getInt64();
}

void Store::save_progress(const Case& item) {
  query(database_, "UPDATE cases SET reduced = ?, attempts = ? WHERE id = ? AND state = 'pending'",
        item.reduced, item.attempts, item.id)
      .exec();
}

void Store::set_aside(int64_t case_id, const std::string& state, const std::string& reason) {
  query(database_,
        "UPDATE cases SET state = ?, detail = detail || ' (' || ? || ')' WHERE id = ? AND state = "
        "'pending'",
        state, reason, case_id)
      .exec();
}

void Store::save_observations(int64_t case_id, const char* program, const ObservedPair& observed) {
  query(database_, "INSERT OR REPLACE INTO observations VALUES (?, ?, ?, ?, ?)", case_id, program,
        dump(observed.eager), dump(observed.other), dump(observed.float64))
      .exec();
}

}  // namespace torchrift
