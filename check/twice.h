#pragma once

#include <string>

#include "program/source/tree.h"

namespace torchrift::scripts {

/// How to fold a script into a function.
struct Folding {
  /// What the function returns, as Python.
  std::string result;
  /// The statement that compares two results, with `{}` for the compiled one and then for eager's.
  std::string assertion;
  /// Whether definitions go inside too, and all variables stay global: longer, but more faithful.
  bool is_whole = false;
  /// Makes the function return the name of any exception instead.
  bool catches = false;
};

/// The script as a function `run(eager)`, which is called both ways.
source::Node run_twice(source::Node module, const Folding& folding);

}  // namespace torchrift::scripts
