#pragma once

#include <string>

#include "program/source/lines.h"

namespace torchrift::source {

/// One script from the code blocks of a Markdown text, without those that hold output, the
/// library's source or a workaround. Empty if it has no Python. Throws UserError for a reproducer
/// that does not parse.
std::optional<Reading> read_issue(const Lines& lines, const std::string& label,
                                  const Parser& parse);

}  // namespace torchrift::source
