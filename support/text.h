#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace torchrift {

std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::vector<std::string> split_lines(std::string_view text);
std::string trim(std::string_view text);

/// The last line that is not blank, trimmed: where a traceback names its error.
std::string last_line(std::string_view text);
size_t count_nonblank_lines(std::string_view text);

/// At most `length` bytes, ending in "..." when cut. Never cuts inside a UTF-8 character.
std::string shorten(std::string_view text, size_t length);

/// Control characters other than newline and tab become spaces, so that stored text cannot drive a
/// terminal.
std::string printable(std::string_view text);

/// The shortest spelling that reads back equal, and never looks like an integer.
std::string format_real(double value);

/// "1 case", "2 cases".
std::string plural(int64_t count, std::string_view noun);

/// As one word for a POSIX shell.
std::string shell_quote(std::string_view word);

/// FNV-1a. Stored ids derive from it, so it can never change.
uint64_t stable_hash(std::string_view text);

}  // namespace torchrift
