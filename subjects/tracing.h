#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace torchrift {

/// How much of a program's Python Dynamo has really followed. All is 0 where nobody counts.
struct Tracing {
  /// Statements.
  int64_t drawn = 0;
  int64_t reached = 0;
  int64_t traced = 0;
  /// The `Subject::features` of the statements that were traced, and of those where tracing ended.
  std::vector<std::string> passing;
  std::vector<std::string> stopping;
};

}  // namespace torchrift
