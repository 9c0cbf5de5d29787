#pragma once

#include "generators/builder.h"

/// Runs of operators that compilers recognize and rewrite, and that chance would rarely line up.
/// Each varies the details on which the rewrite's correctness depends.
namespace torchrift::generators {

void add_pattern(Builder& builder);

/// Something that equals the subject, or nearly.
void add_identity(Builder& builder, ValueId subject);

}  // namespace torchrift::generators
