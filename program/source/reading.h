#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "program/source/tree.h"

namespace torchrift::source {

/// A tree, or Python's complaint.
struct Parse {
  std::optional<Node> module;
  std::string error_type;
  std::string message;
  int line = 0;
};

using Parser = std::function<Parse(const std::string&)>;

/// What a text was taken to mean.
struct Reading {
  std::string script;
  /// Those that the text shows or writes for the script to find, by a path below its folder.
  std::map<std::string, std::string> files;
  /// Where another reading was possible, which was taken.
  std::vector<std::string> notes;
};

/// The Python in a text as people have it: a script, an indented or prompted snippet, a Markdown
/// issue or a notebook. Except in a notebook, every line keeps its number. Throws UserError, with
/// `label` for the file, when there is none or it does not parse.
Reading read_report(const std::string& text, const std::string& label, const Parser& parse);

/// With the CPU for each CUDA device, line for line.
std::string moved_to_cpu(const std::string& script);

}  // namespace torchrift::source
