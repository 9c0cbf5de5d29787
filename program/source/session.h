#pragma once

#include <string>

#include "program/source/lines.h"
#include "program/source/shell.h"

namespace torchrift::source {

/// Turns what IPython and a shell would do with a report's cells into plain Python and files.
class Session {
 public:
  explicit Session(std::string label) : label_(std::move(label)) {}

  /// Line for line, except that the code of a script which the cell starts takes that line's place.
  Lines translate(Lines cell);
  /// The code of the scripts that shell commands start, if the report shows it.
  Lines run(const ShellScript& shell);
  void write(const std::string& path, const std::string& content, bool appends = false);
  void note(const std::string& text);

  /// `lines`, with the names that a notebook has built in. If they do nothing, the script is the
  /// last one that was written. `prelude` is one line to run first.
  Reading finish(Lines lines, std::string prelude = "");

  [[nodiscard]] const std::string& label() const { return label_; }

 private:
  Lines translate_cell_magic(const std::string& name, const std::string& rest, Lines cell);
  /// Empty for one that has no effect on the script.
  std::string translate_magic(const std::string& magic, bool is_nested);
  std::string start(const Invocation& invocation, bool is_nested);

  std::string label_;
  Reading reading_;
  std::string last_module_;
  size_t size_ = 0;
};

}  // namespace torchrift::source
