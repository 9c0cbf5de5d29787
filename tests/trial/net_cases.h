#pragma once

#include <ostream>
#include <string>
#include <vector>

namespace torchrift::test {

/// One behaviour, as each caller of the trial can express it.
struct NetCase {
  std::string name;
  /// A route, or a function of targets/backends.py.
  std::string route;
  /// "agree", "excused", "refused", "not tried", or the kind of a difference and its path.
  std::string expected;
  /// Defines `model`, and its arguments `x` and perhaps `y`.
  std::string python;
  /// The same in the text form of programs, from `inputs` on; empty when they cannot say it.
  std::string program;
};

// NOLINTNEXTLINE(readability-identifier-naming): GoogleTest looks for it.
inline void PrintTo(const NetCase& item, std::ostream* out) { *out << item.name; }

const std::vector<NetCase>& net_cases();

}  // namespace torchrift::test
