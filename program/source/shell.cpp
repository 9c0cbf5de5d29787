#include "program/source/shell.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "support/pattern.h"
#include "support/text.h"

namespace torchrift::source {
namespace {

using Words = std::vector<std::string>;
using Variables = std::map<std::string, std::string>;

constexpr size_t kMostVariables = 100;

/// The commands of a line, up to its comment, without quotes.
std::vector<Words> commands_of(const std::string& line) {
  std::vector<Words> commands(1);
  bool is_in_word = false;
  char quote = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    char c = line[i];
    if (quote == 0 &&
        (std::isspace(static_cast<unsigned char>(c)) != 0 || c == ';' || c == '|' || c == '&')) {
      if (std::ispunct(static_cast<unsigned char>(c)) != 0) commands.emplace_back();
      is_in_word = false;
      continue;
    }
    if (c == '#' && !is_in_word) break;
    if (!std::exchange(is_in_word, true)) commands.back().emplace_back();
    if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = quote == 0 ? c : '\0';
      continue;
    }
    const bool escapes = c == '\\' && i + 1 < line.size() &&
                         (quote == 0 || (quote == '"' && (line[i + 1] == c || line[i + 1] == '"')));
    if (escapes) c = line[++i];
    commands.back().back() += c;
  }
  return commands;
}

class Reader {
 public:
  void read(const std::string& line, const std::string& input) {
    static const Pattern kWrite(R"(^\s*(?:cat\s[^>]*>|tee\s)\s*["']?([^\s"'<>]+))");
    if (const auto written = input.empty() ? std::nullopt : kWrite.search(line)) {
      script.files[written->at(1)] = input;
      return;
    }
    const std::string quoted = shorten(trim(line.substr(0, line.find('\n'))), 80);
    for (const Words& words : commands_of(line)) read_command(words, quoted, input);
  }

  ShellScript script;

 private:
  void read_command(const Words& words, const std::string& line, const std::string& input) {
    static const Pattern kAssignment(R"(([A-Za-z_]\w*)=([^]*))");
    static const Pattern kPrefix("export|env|time|uv|run");
    static const Pattern kProgram(R"((?:.*/)?(?:i?python[\d.]*|pytest|torchrun))");
    static const Pattern kRedirection(R"(^\d?[<>])");
    if (words.empty()) return;
    Invocation invocation{.command = line};
    auto word = words.begin();
    for (; word != words.end(); ++word) {
      const auto assignment = kAssignment.match(*word);
      if (!assignment && !kPrefix.match(*word)) break;
      // What only a shell could expand is left unset.
      if (!assignment || assignment->at(2).find_first_of("$`") != std::string::npos) continue;
      Variables& variables = words[0] == "export" ? exported_ : invocation.variables;
      if (variables.size() < kMostVariables) variables[assignment->at(1)] = assignment->at(2);
    }
    if (word == words.end() || !kProgram.match(*word)) return;
    const auto end =
        std::find_if(word, words.end(), [](auto& next) { return kRedirection.occurs_in(next); });
    const auto subject = std::find_if(word, end, [](const std::string& next) {
      return next == "-c" || next.substr(0, next.find("::")).ends_with(".py");
    });
    if (subject == end) {
      invocation.code = input;
    } else if (*subject == "-c") {
      invocation.code = subject + 1 == end ? "" : subject[1];
    } else {
      invocation.file = subject->substr(0, subject->find("::"));
      const bool is_runners = std::any_of(word, subject, [](const std::string& next) {
        return next.ends_with("pytest") || next == "unittest";
      });
      if (!is_runners) invocation.arguments.assign(subject + 1, end);
    }
    if (invocation.file.empty() && invocation.code.empty()) return;
    invocation.variables.insert(exported_.begin(), exported_.end());
    script.invocations.push_back(std::move(invocation));
    size_ += script.invocations.back().setup().size();
    require_within_limit(size_, "a shell command");
  }

  Variables exported_;
  size_t size_ = 0;
};

}  // namespace

bool Invocation::disables_compilers() const {
  return std::ranges::any_of(variables, [](const auto& variable) {
    const auto& [name, value] = variable;
    return name == "PYTORCH_JIT"
               ? value == "0"
               : (name == "TORCHDYNAMO_DISABLE" || name == "TORCH_COMPILE_DISABLE") && value == "1";
  });
}

std::string Invocation::setup() const {
  Words statements;
  if (!variables.empty()) statements.emplace_back("import os");
  for (const auto& [name, value] : variables) {
    statements.push_back(
        fmt::format("os.environ[{}] = {}", string_literal(name), string_literal(value)));
  }
  Words literals;
  std::ranges::transform(arguments, std::back_inserter(literals), string_literal);
  if (!literals.empty())
    statements.push_back(fmt::format("import sys; sys.argv[1:] = [{}]", join(literals, ", ")));
  return join(statements, "; ");
}

ShellScript read_shell(const Lines& lines) {
  static const Pattern kPrompt(R"(^\s*(?:\([\w.-]+\) )?(?:[\w.-]+@\S{1,200}[$#]|[$%!]) ?)");
  static const Pattern kHereDocument(R"(<<-?\s*["']?(\w+))");
  static const Pattern kOpenCode(R"re(\s-c\s+(?:(")[^"]*|(')[^']*)$)re");
  Reader reader;
  for (size_t i = 0; i < lines.size(); ++i) {
    std::string line = kPrompt.replace_all(lines[i], "");
    while (line.ends_with('\\') && i + 1 < lines.size()) {
      line.pop_back();
      line += lines[++i];
    }
    std::string input;
    if (const auto open = kOpenCode.search(line)) {
      while (++i < lines.size()) {
        line += "\n" + lines[i];
        const size_t at = lines[i].rfind(open->at(1) + open->at(2));
        if (at != std::string::npos && (at == 0 || lines[i][at - 1] != '\\')) break;
      }
    } else if (const auto marker = kHereDocument.search(line)) {
      while (++i < lines.size() && trim(lines[i]) != marker->at(1)) input += lines[i] + "\n";
    }
    reader.read(line, input);
  }
  return std::move(reader.script);
}

}  // namespace torchrift::source
