#pragma once

#include <SQLiteCpp/Database.h>

#include <string>

#include "corpus/records.h"

/// A finding's status and triage follow from two logs, so that merged databases agree on them in
/// whatever order they were merged. Callers hold a transaction.
namespace torchrift::history {

void add_sighting(SQLite::Database& database, int64_t campaign_id, const std::string& finding_id,
                  const Sighting& sighting);

/// Brings the finding's row, and the status of each sighting, in line with the logs.
void derive_status(SQLite::Database& database, const std::string& finding_id);
void derive_triage(SQLite::Database& database, const std::string& finding_id);
/// Two databases may each hold one half of a cycle of duplicates. Its lowest id becomes the
/// original.
void break_cycles(SQLite::Database& database);
void recount(SQLite::Database& database, const std::string& finding_id);

}  // namespace torchrift::history
