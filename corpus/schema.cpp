#include "corpus/schema.h"

#include <SQLiteCpp/Transaction.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include <array>
#include <chrono>
#include <thread>

#include "support/clock.h"
#include "support/error.h"

namespace torchrift {
namespace {

/// "rift", in the file's header.
constexpr int kApplicationId = 0x72696674;

/// Entry n takes version n to n + 1. A released entry never changes.
constexpr std::array kMigrations{R"sql(
CREATE TABLE targets (
  id INTEGER PRIMARY KEY,
  python TEXT NOT NULL,
  python_version TEXT NOT NULL,
  torch_version TEXT NOT NULL,
  pyro_version TEXT NOT NULL,
  compiler TEXT NOT NULL,
  UNIQUE (python, python_version, torch_version, pyro_version, compiler)
) STRICT;

CREATE TABLE campaigns (
  id INTEGER PRIMARY KEY,
  uid TEXT NOT NULL UNIQUE DEFAULT (hex(randomblob(8))),
  kind TEXT NOT NULL,
  target_id INTEGER NOT NULL REFERENCES targets,
  started_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
  updated_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
  ended_at TEXT,
  settings TEXT NOT NULL,
  summary TEXT NOT NULL DEFAULT '{}'
) STRICT;

CREATE TABLE samples (
  campaign_id INTEGER NOT NULL REFERENCES campaigns,
  seconds INTEGER NOT NULL,
  cases INTEGER NOT NULL,
  findings INTEGER NOT NULL,
  features INTEGER NOT NULL,
  PRIMARY KEY (campaign_id, seconds)
) STRICT, WITHOUT ROWID;

CREATE TABLE coverage (
  campaign_id INTEGER NOT NULL REFERENCES campaigns,
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  route TEXT NOT NULL,
  count INTEGER NOT NULL,
  PRIMARY KEY (campaign_id, kind, name, route)
) STRICT, WITHOUT ROWID;

-- What lists show comes first, since SQLite reads a row from its start.
CREATE TABLE findings (
  id TEXT PRIMARY KEY,
  title TEXT NOT NULL,
  kind TEXT NOT NULL,
  gravity INTEGER NOT NULL,
  stage TEXT NOT NULL,
  family TEXT NOT NULL,
  status TEXT NOT NULL DEFAULT 'new',
  count INTEGER NOT NULL DEFAULT 0,
  first_seen TEXT NOT NULL DEFAULT '',
  last_seen TEXT NOT NULL DEFAULT '',
  first_version TEXT NOT NULL DEFAULT '',
  last_version TEXT NOT NULL DEFAULT '',
  decision TEXT NOT NULL DEFAULT '',
  duplicate_of TEXT NOT NULL DEFAULT '',
  url TEXT NOT NULL DEFAULT '',
  note TEXT NOT NULL DEFAULT '',
  essentials TEXT NOT NULL,
  case_id INTEGER NOT NULL REFERENCES cases,
  signature TEXT NOT NULL,
  evidence TEXT NOT NULL,
  reproducer TEXT NOT NULL
) STRICT;

CREATE TABLE sightings (
  finding_id TEXT NOT NULL REFERENCES findings,
  campaign_id INTEGER NOT NULL REFERENCES campaigns,
  result TEXT NOT NULL,
  status TEXT NOT NULL DEFAULT '',
  is_news INTEGER NOT NULL DEFAULT 0,
  detail TEXT NOT NULL,
  PRIMARY KEY (finding_id, campaign_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX sightings_by_campaign ON sightings (campaign_id, result);

-- Each row is the whole triage after one change.
CREATE TABLE decisions (
  id INTEGER PRIMARY KEY,
  uid TEXT NOT NULL UNIQUE DEFAULT (hex(randomblob(8))),
  finding_id TEXT NOT NULL REFERENCES findings,
  made_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
  decision TEXT NOT NULL,
  note TEXT NOT NULL,
  url TEXT NOT NULL,
  duplicate_of TEXT NOT NULL,
  split_case_id INTEGER REFERENCES cases,
  is_undone INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX decisions_by_finding ON decisions (finding_id);

CREATE TABLE cases (
  id INTEGER PRIMARY KEY,
  uid TEXT NOT NULL UNIQUE DEFAULT (hex(randomblob(8))),
  campaign_id INTEGER NOT NULL REFERENCES campaigns,
  finding_id TEXT REFERENCES findings,
  state TEXT NOT NULL,
  family TEXT NOT NULL,
  attempts INTEGER NOT NULL DEFAULT 0,
  is_split INTEGER NOT NULL DEFAULT 0,
  symptom TEXT NOT NULL,
  detail TEXT NOT NULL,
  original TEXT NOT NULL,
  reduced TEXT NOT NULL
) STRICT;
CREATE INDEX cases_by_finding ON cases (finding_id);
CREATE INDEX pending_cases ON cases (family) WHERE state = 'pending';

CREATE TABLE observations (
  case_id INTEGER NOT NULL REFERENCES cases,
  program TEXT NOT NULL,
  eager TEXT NOT NULL,
  other TEXT NOT NULL,
  float64 TEXT NOT NULL,
  PRIMARY KEY (case_id, program)
) STRICT;

CREATE TABLE corpus (
  id INTEGER PRIMARY KEY,
  target_id INTEGER NOT NULL REFERENCES targets,
  hash INTEGER NOT NULL,
  family TEXT NOT NULL,
  program TEXT NOT NULL,
  features TEXT NOT NULL,
  UNIQUE (hash, target_id)
) STRICT;
)sql"};

size_t checked_version(SQLite::Database& database) {
  const int application = database.execAndGet("PRAGMA application_id").getInt();
  const int version = database.execAndGet("PRAGMA user_version").getInt();
  const bool is_empty = application == 0 && version == 0 &&
                        database.execAndGet("SELECT count(*) FROM sqlite_schema").getInt() == 0;
  if (!is_empty && application != kApplicationId) {
    throw UserError(fmt::format("{} is another program's SQLite database", database.getFilename()));
  }
  if (version < 0 || version > std::ssize(kMigrations)) {
    throw UserError(
        fmt::format("{} has schema version {}, and this torchrift reads up to {}; use a newer one",
                    database.getFilename(), version, kMigrations.size()));
  }
  return version;
}

/// SQLite does not wait for the lock that this takes, whatever the busy timeout.
void switch_to_wal(SQLite::Database& database) {
  const double deadline = now() + kBusySeconds;
  while (database.tryExec("PRAGMA journal_mode = WAL") == SQLITE_BUSY && now() < deadline)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

}  // namespace

void bring_up_to_date(SQLite::Database& database, bool will_write) {
  const bool is_current = checked_version(database) == kMigrations.size();
  // A copy that VACUUM INTO has made is not in that mode.
  if (will_write || !is_current) switch_to_wal(database);
  if (is_current) return;
  SQLite::Transaction transaction(database, SQLite::TransactionBehavior::IMMEDIATE);
  // Read again under the lock: another process may have come first.
  for (size_t version = checked_version(database); version < kMigrations.size(); ++version)
    database.exec(kMigrations.at(version));
  database.exec(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplicationId,
                            kMigrations.size()));
  transaction.commit();
}

}  // namespace torchrift
