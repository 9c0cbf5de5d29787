#pragma once

#include <string>
#include <string_view>

#include "program/language/program.h"

namespace torchrift::language {

/// `family python`, and then JSON. A node is `[rule, choices..., children...]`.
std::string to_text(const Program& program);

/// Throws ParseError, also for a program that is not valid.
Program parse_program(std::string_view text);

}  // namespace torchrift::language
