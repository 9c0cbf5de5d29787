#pragma once

#include "generators/builder.h"

namespace torchrift::generators {

/// Many operators side by side on the same arguments. They share the fixed cost of a compile, and
/// none hides another's result.
void add_fan(Builder& builder);

/// Whether a campaign is still far from having tried each operator.
bool has_much_to_sweep(const Builder& builder);

/// A wider fan that is kept plain, which tries an operator in half the time.
void add_sweep(Builder& builder);

}  // namespace torchrift::generators
