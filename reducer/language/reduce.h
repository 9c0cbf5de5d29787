#pragma once

#include "program/language/program.h"
#include "reducer/search.h"

namespace torchrift::language {

/// What reduction leaves where any change to a variable of this type shows the fault. May be null.
const Rule* plainest_change_of(Type type);

reducer::Reduction<Program> reduce(const Program& program, const reducer::Goal<Program>& goal);

}  // namespace torchrift::language
