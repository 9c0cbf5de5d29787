#pragma once

#include <SQLiteCpp/Database.h>

namespace torchrift {

/// How long to wait for another process's lock.
inline constexpr int kBusySeconds = 30;

/// Creates the tables in an empty database, or migrates an older one. Throws UserError, and writes
/// nothing, for another program's database or a newer schema.
void bring_up_to_date(SQLite::Database& database, bool will_write);

}  // namespace torchrift
