#include "program/source/lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "program/source/decoding.h"
#include "support/error.h"
#include "support/pattern.h"
#include "support/text.h"

namespace torchrift::source {
namespace {

/// What web pages put in the place of spaces, or hide between them.
void remove_odd_spaces(Lines& lines) {
  static const Pattern kSpace("\u00A0|\u202F|\u3000");
  static const Pattern kInvisible("\u200B|\uFEFF");
  for (std::string& line : lines) line = kInvisible.replace_all(kSpace.replace_all(line, " "), "");
}

void remove_prompts(Lines& lines) {
  static const Pattern kFirst(R"(^\s*(>>>|In \[[\d ]*\]:)( |$))");
  static const Pattern kFurther(R"(^\s*\.\.\.+:?( |$))");
  const auto first = std::ranges::find_if(lines, [](auto& line) { return kFirst.occurs_in(line); });
  // After the start of a string, prompts are a docstring's example.
  const bool is_quoted = std::any_of(lines.begin(), first, [](const std::string& line) {
    return line.find(R"(""")") != std::string::npos || line.find("'''") != std::string::npos;
  });
  if (first == lines.end() || is_quoted) return;
  bool is_input = false;
  for (std::string& line : lines) {
    std::optional<Pattern::Groups> prompt = kFirst.search(line);
    if (!prompt && is_input) prompt = kFurther.search(line);
    is_input = prompt.has_value();
    line = is_input ? line.substr(prompt->front().size()) : "";
  }
}

void remove_common_indentation(Lines& lines) {
  const auto first = std::ranges::find_if(lines, is_code);
  const std::string margin = first == lines.end() ? "" : indentation_of(*first);
  for (std::string& line : lines) {
    if (line.starts_with(margin)) line.erase(0, margin.size());
  }
}

Lines with_tabs_expanded(const Lines& lines, size_t width) {
  Lines expanded;
  for (const std::string& line : lines) {
    size_t column = 0;
    for (const char c : indentation_of(line)) column += c == '\t' ? width - column % width : 1;
    expanded.push_back(std::string(column, ' ') + line.substr(indentation_of(line).size()));
  }
  return expanded;
}

}  // namespace

Lines lines_of(std::string_view text) {
  // A file that went through a text-mode copy twice ends its lines in \r\r\n.
  static const Pattern kLineEnd(R"(\r{1,3}\n|\r)");
  if (text.ends_with('\x1A')) text.remove_suffix(1);  // DOS's end of file
  return split_lines(kLineEnd.replace_all(text, "\n"));
}

std::string text_of(const Lines& lines) { return join(lines, "\n") + "\n"; }

bool is_code(const std::string& line) { return !trim(line).empty() && trim(line)[0] != '#'; }

std::string indentation_of(const std::string& line) {
  return line.substr(0, line.find_first_not_of(" \t"));
}

// JSON's escapes are all Python's too.
std::string string_literal(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

bool StatementTracker::is_between_statements() const {
  return quote_.empty() && depth_ == 0 && !is_continued_;
}

void StatementTracker::pass(const std::string& line) {
  is_continued_ = false;
  for (size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (c == '\\') {
      is_continued_ = ++i == line.size();
    } else if (!quote_.empty()) {
      if (line.compare(i, quote_.size(), quote_) != 0) continue;
      i += quote_.size() - 1;
      quote_.clear();
    } else if (c == '#') {
      break;
    } else if (c == '"' || c == '\'') {
      quote_.assign(line.compare(i, 3, std::string(3, c)) == 0 ? 3 : 1, c);
      i += quote_.size() - 1;
    } else if (c == '(' || c == '[' || c == '{') {
      ++depth_;
    } else if (c == ')' || c == ']' || c == '}') {
      depth_ = std::max(depth_ - 1, 0);
    }
  }
  if (quote_.size() == 1 && !is_continued_) quote_.clear();
}

Lines tidied(Lines lines) {
  remove_odd_spaces(lines);
  remove_prompts(lines);
  remove_common_indentation(lines);
  return lines;
}

Parse parse_with_any_tabs(Lines& lines, const Parser& parse) {
  Parse as_written = parse(text_of(lines));
  if (as_written.error_type != "TabError" && as_written.error_type != "IndentationError")
    return as_written;
  Lines chosen;
  Parse meaning;
  for (const size_t width : {4, 8, 2}) {
    if (width == 2 && meaning.module) break;
    Lines expanded = with_tabs_expanded(lines, width);
    Parse parsed = expanded == lines ? Parse{} : parse(text_of(expanded));
    if (!parsed.module) continue;
    if (meaning.module && !is_same_code(*meaning.module, *parsed.module)) return as_written;
    chosen = std::move(expanded);
    meaning = std::move(parsed);
  }
  if (!meaning.module) return as_written;
  lines = std::move(chosen);
  return meaning;
}

void complain(const Lines& lines, const Parse& parsed, const std::string& label, size_t first) {
  const bool has_line = parsed.line > 0 && parsed.line <= std::ssize(lines);
  const std::string place =
      has_line ? fmt::format("{}, line {}", label, first + parsed.line - 1) : label;
  const std::string quote = has_line ? ": " + shorten(trim(lines[parsed.line - 1]), 80) : "";
  const bool is_flat = std::ranges::all_of(lines, [](const std::string& line) {
    return !is_code(line) || indentation_of(line).empty();
  });
  if (is_flat && parsed.message.starts_with("expected an indented block")) {
    throw UserError(
        fmt::format("{}: the indentation is lost, as when code is pasted outside a code block; "
                    "copy it from the post's source{}",
                    place, quote));
  }
  throw UserError(fmt::format("{}: {}: {}{}", place, parsed.error_type, parsed.message, quote));
}

void require_within_limit(size_t bytes, const std::string& label) {
  if (bytes <= kLargestScript) return;
  throw UserError(
      fmt::format("{} holds more code than the limit of {} MiB", label, kLargestScript >> 20));
}

}  // namespace torchrift::source
