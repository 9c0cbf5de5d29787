#pragma once

#include <filesystem>
#include <vector>

#include "support/process.h"

/// Bubblewrap, for code that a stranger wrote. See docs/reports.md.
namespace torchrift {

/// Throws UserError, naming the cause and `--no-sandbox`, where bubblewrap is missing or refused.
void require_sandbox();

/// The command with no network, no socket of the host, no view of other processes, and all files
/// read-only except those in `writable` and a /tmp of its own. `readable`, and what links in them
/// lead to, stay in view even under /tmp or /run. Whatever it starts ends with it.
Command sandboxed(Command command, const std::vector<std::filesystem::path>& writable,
                  const std::vector<std::filesystem::path>& readable);

}  // namespace torchrift
