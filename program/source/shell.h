#pragma once

#include <map>
#include <string>
#include <vector>

#include "program/source/lines.h"

/// What the shell commands of a report would do with Python. None of them is ever run.
namespace torchrift::source {

/// A start of Python, or of a runner such as pytest.
struct Invocation {
  std::string command;
  std::map<std::string, std::string> variables;
  /// The script's path, or else its code.
  std::string file;
  std::string code;
  std::vector<std::string> arguments;

  /// Such a run is what a report compares with.
  [[nodiscard]] bool disables_compilers() const;
  /// One line of Python that sets the variables and arguments, or nothing.
  [[nodiscard]] std::string setup() const;
};

struct ShellScript {
  std::vector<Invocation> invocations;
  /// From `cat > FILE <<EOF`.
  std::map<std::string, std::string> files;
};

/// Lines may start with a `$` prompt.
ShellScript read_shell(const Lines& lines);

}  // namespace torchrift::source
