#include "program/source/reading.h"

#include <fmt/format.h>

#include <algorithm>

#include "program/source/issue.h"
#include "program/source/notebook.h"
#include "program/source/session.h"
#include "support/error.h"
#include "support/pattern.h"
#include "support/text.h"

namespace torchrift::source {
namespace {

bool is_notebook(const std::string& text, const std::string& label) {
  static const Pattern kExtension(R"((?i:\.ipynb)$)");
  static const Pattern kObject(R"(^\s*\{)");
  return kExtension.occurs_in(label) ||
         (kObject.occurs_in(text) && text.find("\"cells\"") != std::string::npos);
}

/// A broken script must not pass for the examples in its docstring, or for its indented parts.
bool may_be_markdown(const Lines& lines, const std::string& label) {
  static const Pattern kExtension(R"((?i:\.(md|markdown))$)");
  static const Pattern kFence(R"(```|^[\s>*+-]*~~~|^<pre\b)");
  static const Pattern kStatement(
      R"(^(import [\w.]+( as \w+)?\s*$|from [\w.]+ import |def |class ))");
  static const Pattern kIndentedImport(R"(^(    |\t)(import torch|from torch\b))");
  const auto first_with = [&](const Pattern& pattern) {
    return std::ranges::find_if(lines, [&](auto& line) { return pattern.occurs_in(line); });
  };
  const auto fence = first_with(kFence);
  if (fence == lines.end()) {
    const auto first = std::ranges::find_if(lines, is_code);
    const bool is_all_indented = std::all_of(first, lines.end(), [](const std::string& line) {
      return !is_code(line) || !indentation_of(line).empty();
    });
    return !is_all_indented && first_with(kIndentedImport) != lines.end() &&
           first_with(kStatement) == lines.end();
  }
  return kExtension.occurs_in(label) || std::none_of(lines.begin(), fence + 1, [](auto& line) {
           return line.find(R"(""")") != std::string::npos;
         });
}

/// A text that is not valid Python as it stands.
Reading read_pasted(const Lines& lines, const std::string& label, const Parser& parse) {
  const bool is_markdown = may_be_markdown(lines, label);
  if (auto issue = is_markdown ? read_issue(lines, label, parse) : std::nullopt) return *issue;
  if (is_markdown && std::ranges::any_of(lines, [](auto& at) { return at.starts_with("```"); }))
    throw UserError(fmt::format("{} holds no Python code in its code blocks", label));
  Session session(label);
  return session.finish(session.translate(tidied(lines)));
}

/// The script is UTF-8 from here on, and plain Python would believe a declaration.
void drop_declared_encoding(Lines& lines) {
  static const Pattern kDeclaration(R"(^([ \t\f]*#.*?coding[:=][ \t]*)[-\w.]+)");
  for (size_t i = 0; i < std::min<size_t>(lines.size(), 2); ++i)
    lines[i] = kDeclaration.replace_all(lines[i], "$1utf-8");
}

}  // namespace

Reading read_report(const std::string& text, const std::string& label, const Parser& parse) {
  if (const size_t at = text.find('\0'); at != std::string::npos) {
    throw UserError(fmt::format("{}, line {}: a NUL byte; this is a binary file, not a script",
                                label, std::ranges::count(text.substr(0, at), '\n') + 1));
  }
  if (trim(text).empty()) throw UserError(label + " is empty, so it holds no Python code");
  Reading reading;
  if (is_notebook(text, label)) {
    reading = read_notebook(text, label, parse);
  } else {
    require_within_limit(text.size() / 2, label);  // before any work; line ends may yet shrink
    const Lines lines = lines_of(text);
    reading.script = text_of(lines);
    require_within_limit(reading.script.size(), label);
    if (!parse(reading.script).module) reading = read_pasted(lines, label, parse);
  }
  Lines lines = split_lines(reading.script);
  drop_declared_encoding(lines);
  const Parse parsed = parse_with_any_tabs(lines, parse);
  if (!parsed.module) complain(lines, parsed, label);
  if (!parsed.module->has("body")) throw UserError(fmt::format("{} holds no Python code", label));
  reading.script = text_of(lines);
  return reading;
}

std::string moved_to_cpu(const std::string& script) {
  static const std::vector<std::pair<Pattern, const char*>> kRules{
      {Pattern(R"((["'])cuda(:(\d+|\{[^{}]*\}))?\1)"), "$1cpu$1"},
      {Pattern(R"(\.cuda\([^()]*(\([^()]*\)[^()]*)*\))"), ".cpu()"},
      {Pattern(R"(\btorch\.cuda\.(synchronize|empty_cache|set_device|reset_\w+)\([^()]*\))"),
       "None"},
      {Pattern(R"(\btorch\.cuda\.current_device\(\))"), "'cpu'"},
      {Pattern(R"(\btorch\.cuda\.(\w+Tensor)\b)"), "torch.$1"},
      {Pattern(R"(\btorch\.cuda\.amp\.autocast\b)"), "torch.cpu.amp.autocast"},
      {Pattern(R"(\bassert torch\.cuda\.is_available\(\))"), "assert True"},
      {Pattern(R"(\bdevice=\d+\b)"), "device='cpu'"},
  };
  Lines lines = split_lines(script);
  for (std::string& line : lines) {
    for (const auto& [pattern, replacement] : kRules) line = pattern.replace_all(line, replacement);
  }
  return text_of(lines);
}

}  // namespace torchrift::source
