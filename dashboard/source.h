#pragma once

#include <string>

#include "corpus/suppressions.h"

namespace torchrift::dashboard {

/// What is shown.
struct Source {
  std::string database;
  Suppressions suppressions;
  /// All that a campaign could have exercised.
  std::set<Part> parts;
  /// How to run torchrift on this database, with `{}` for a command.
  std::string command_line = "torchrift {}";
};

}  // namespace torchrift::dashboard
