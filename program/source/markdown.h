#pragma once

#include <string>
#include <vector>

#include "program/source/lines.h"

/// The code blocks of a Markdown text.
namespace torchrift::source {

struct CodeBlock {
  bool is_fenced = false;
  /// What follows the opening fence.
  std::string info;
  /// The last two lines of prose above it.
  std::string lead;
  /// The number of its first line in the text.
  size_t first = 0;
  Lines lines;
};

/// As GitHub shows them. Throws UserError for nesting that takes the parser too long.
std::vector<CodeBlock> code_blocks(const Lines& lines, const std::string& label);

/// As if each fence had a paragraph of its own: for those that are glued to HTML, prose or code,
/// or indented otherwise than their code.
std::vector<CodeBlock> code_blocks_as_meant(const Lines& lines, const std::string& label);

}  // namespace torchrift::source
