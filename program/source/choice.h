#pragma once

#include <string>

#include "program/source/session.h"
#include "program/source/snippets.h"

namespace torchrift::source {

/// The import of a name that reporters take for granted, or nothing.
std::string usual_import(const std::string& name);

/// Leaves out the blocks that are no part of the reproducer. Throws UserError for one that is, and
/// does not parse.
void choose_script(Snippets& snippets, Session& session);

}  // namespace torchrift::source
