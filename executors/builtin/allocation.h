#pragma once

namespace torchrift::builtin {

/// From now on, ATen throws for a tensor of over 128 MiB. A drawn operator may square the size of a
/// long tensor, and is run before its result is known.
void bound_allocations();

}  // namespace torchrift::builtin
