#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "program/source/reading.h"

/// Python as lines, before it is known to parse.
namespace torchrift::source {

using Lines = std::vector<std::string>;

/// Whichever system's line ends it has.
Lines lines_of(std::string_view text);
std::string text_of(const Lines& lines);

/// Neither blank nor a comment.
bool is_code(const std::string& line);
std::string indentation_of(const std::string& line);
std::string string_literal(const std::string& text);

/// Follows strings, brackets and backslashes from line to line.
class StatementTracker {
 public:
  [[nodiscard]] bool is_between_statements() const;
  void pass(const std::string& line);

 private:
  std::string quote_;
  int depth_ = 0;
  bool is_continued_ = false;
};

/// Without what pasting adds: odd spaces, prompts with their output, and a margin.
Lines tidied(Lines lines);

/// Expands tabs that are mixed with spaces, if just one width gives the lines a meaning.
Parse parse_with_any_tabs(Lines& lines, const Parser& parse);

/// Throws Python's complaint as a UserError. `first` is the number of the first line.
[[noreturn]] void complain(const Lines& lines, const Parse& parsed, const std::string& label,
                           size_t first = 1);
/// Throws UserError for more than `kLargestScript`.
void require_within_limit(size_t bytes, const std::string& label);

}  // namespace torchrift::source
