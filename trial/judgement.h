#pragma once

#include <string>
#include <vector>

#include "observations/observation.h"
#include "observations/verdict.h"
#include "trial/runnable.h"

namespace torchrift {

// Reasons for "not tried".
inline constexpr const char* kNothingToCompare = "there is nothing to compare";
inline constexpr const char* kNothingCompiled = "nothing was compiled";

/// A verdict on one route, with what it rests on.
struct Judgement {
  Verdict verdict;
  /// The reference's step that the verdict is about; -1 when it is about the ends, or nothing.
  int step = -1;
  /// The steps that had something to compare.
  int compared = 0;
  /// What was left out, and why.
  std::vector<std::string> not_compared;
  /// That of the runs which gave the verdict.
  Variation variation;
  /// Of a failure, the part that differs.
  ObservedPair observed;
  /// Set when the failure is the user's own doing.
  Mistake mistake;
  /// The first result is off by so much, for rounding, that this could hide a layer's fault.
  bool has_grown = false;
  /// Those of the route's run, if the variation asks for them.
  std::vector<Suspect> suspects;
};

}  // namespace torchrift
