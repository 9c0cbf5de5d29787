#pragma once

#include <cstdint>
#include <string>

#include "program/source/markdown.h"
#include "program/source/scopes.h"

/// What one code block of an issue holds, and what becomes of it.
namespace torchrift::source {

struct Snippet {
  enum class Kind : uint8_t {
    /// Output, another language, or data.
    Other,
    Shell,
    /// Meant as Python, but it does not parse.
    Broken,
    Python,
  };

  CodeBlock block;
  Kind kind = Kind::Other;
  /// The name that its fence, its first comment or the prose above gives it.
  std::string file;
  /// Its Python, with IPython's magics translated.
  Lines code;
  Parse parsed;
  /// The number of the line from which the block holds output, or 0.
  size_t output_line = 0;

  /// What it binds, and of that what it does not merely import.
  Names bound;
  Names defined;
  /// What it needs from elsewhere, and of that what it needs before any of its functions is called.
  Names free;
  Names needed_at_once;
  Names modules;
  /// Whether it uses one of the compilers or algorithms that `check` compares.
  bool has_subject = false;
  /// Whether it could as well be printed values, as `loss = 0.5` could.
  bool is_doubtful = false;

  /// Set if it is no part of the script: to the reason, if that is worth telling.
  std::optional<std::string> left_out;
  bool is_file = false;
  /// Whether it imports a block that has a subject.
  bool imports_subject = false;
  /// Whether it runs last, since it uses what is shown after it.
  bool is_postponed = false;

  /// "line 3" or "lines 3-9".
  [[nodiscard]] std::string place() const;
};

using Snippets = std::vector<Snippet>;

inline bool is_python(const Snippet& snippet) { return snippet.kind == Snippet::Kind::Python; }
inline bool is_taken(const Snippet& snippet) { return is_python(snippet) && !snippet.left_out; }

Snippet examine(CodeBlock block, const std::string& label, const Parser& parse);
/// Fills in what follows from `code`.
void analyze(Snippet& snippet, const Parser& parse);

}  // namespace torchrift::source
