#pragma once

#include "executors/builtin/dispatch.h"

namespace torchrift::builtin {

/// Runs a statement of `Category::Number` as Python would. Throws where Python raises, and for a
/// number that a compiled graph need not hold: one that is not finite, or beyond an int32.
c10::IValue compute_number(const Statement& statement, const Values& values);

}  // namespace torchrift::builtin
