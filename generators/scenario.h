#pragma once

#include "program/program.h"
#include "support/rng.h"

namespace torchrift::generators {

/// Draws steps to follow the first call. Whether they run is left to `builtin::validated`.
void draw_scenario(Program& program, bool has_gradients, bool has_twins, Rng& rng);

}  // namespace torchrift::generators
