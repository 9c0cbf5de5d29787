#pragma once

#include "trial/judgement.h"
#include "trial/runnable.h"

namespace torchrift {

/// A judgement, and the evidence that calls for other runs before it stands.
struct Finished {
  Judgement judgement;
  bool needs_whole_values = false;
  bool draws_other_numbers = false;
  bool may_skip_a_rounding = false;
  bool asks_if_compiled = false;
};

/// Judges the route's run against the reference's, one step after another, up to the first failure.
/// With a single probe, the reference is not repeated either.
Finished side_by_side(Runnable& runnable, const Route& route, const Variation& variation,
                      size_t probes);

}  // namespace torchrift
