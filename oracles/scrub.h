#pragma once

#include <string>
#include <string_view>

namespace torchrift {

/// The line that says what went wrong: a C++ compiler's first error, else the first line.
std::string headline(std::string_view message);

/// The headline without what varies between programs that share a cause: numbers, shapes, dtypes,
/// paths and generated names.
std::string scrub(std::string_view message);

/// Without what `scrub` must keep for the sake of stored ids: rare dtypes, a count of symbols, and
/// the numbers of constants.
std::string blur(const std::string& scrubbed);

}  // namespace torchrift
