#pragma once

#include "program/program.h"
#include "support/rng.h"

namespace torchrift::generators {

/// Each by its own chance, and far more often one that has something to work on in this program.
/// It comes before the scenario, which depends on some.
void draw_options(Program& program, bool has_gradients, Rng& rng);

/// Makes the options and the scenario agree.
void fit_scenario(Program& program);

}  // namespace torchrift::generators
