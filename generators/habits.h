#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "program/operator.h"

/// What generators take from the target's compiler. Until they are told, they know of none.
namespace torchrift::generators {

/// Operators of which each takes the result of the one before.
using Chain = std::vector<const Operator*>;

struct Habits {
  /// Options that turn a switch from its default, and promise the same result.
  std::vector<std::string> switches;
  /// For each of the compiler's rewrites, the chains in what it looks for.
  std::vector<std::vector<Chain>> rewrites;
  /// Each two neighbours in those chains.
  std::set<std::pair<const Operator*, const Operator*>> links;
  /// Programs run under the runtime, and it can check this target's C++ kernels.
  bool checks_kernels = false;
};

const Habits& habits();

/// From the switches with their defaults, and from ATen's names. See the runtime's habits.py.
void learn_habits(const std::map<std::string, bool>& switches,
                  const std::vector<std::vector<std::vector<std::string>>>& patterns,
                  bool checks_kernels);

}  // namespace torchrift::generators
