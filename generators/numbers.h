#pragma once

#include "generators/builder.h"

/// Python numbers that a function computes from its tensors' sizes and elements.
namespace torchrift::generators {

/// Empty when none could be added. A real only when `may_be_real`.
std::optional<ValueId> add_number(Builder& builder, bool may_be_real);
/// One that equals `value` in the first call, and may change with the data.
std::optional<ValueId> add_integer(Builder& builder, int64_t value);
/// Chooses between the subject and another tensor by such a number.
void add_branch_on_a_number(Builder& builder, ValueId subject);

}  // namespace torchrift::generators
