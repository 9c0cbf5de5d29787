#pragma once

#include <optional>

#include "program/program.h"
#include "support/channel.h"
#include "support/rng.h"

namespace torchrift::generators {

/// A call that the target may accept. The statement's operands are its inputs, in order.
struct Candidate {
  Statement statement;
  std::vector<Type> operands;
};

/// `schema` is one of `Worker::schemas_of`. Empty for an overload that writes, aliases, draws at
/// random, gives no tensors or sizes them by data, or needs what a program cannot spell.
std::optional<Candidate> draw_candidate(const Json& schema, Rng& rng);

}  // namespace torchrift::generators
