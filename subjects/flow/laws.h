#pragma once

#include <string>
#include <vector>

#include "program/flow/flow.h"
#include "program/python/fill.h"

namespace torchrift::flow {

/// Two Python expressions that must be equal: tensors, or tuples of sizes.
struct Claim {
  std::string actual;
  std::string expected;
  bool is_shape = false;
};

/// One law of probability, spelled for one flow.
struct Law {
  /// Builds modules. A probe leaves it alone, since they make masks from floats.
  python::Lines setup;
  python::Lines lines;
  std::vector<Claim> claims;
  /// The variable with the values whose place in `space` the law checks, if it does.
  std::string sample;
  Space space = Space::Real;
  /// For a law that each layer must obey by itself, that layer's title.
  std::string layer;
};

/// One, or one for each layer; none when the flow does not promise what the route asks.
std::vector<Law> laws_for(const Flow& flow, const std::string& route);

/// Only sends the fixed points through each layer. Its claims are what the layers return.
Law plain_run(const Flow& flow);

/// A gap below this, absolute or relative, is within what documented approximations allow.
inline constexpr double kLawTolerance = 1e-5;

}  // namespace torchrift::flow
