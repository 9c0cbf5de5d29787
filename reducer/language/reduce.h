#pragma once

#include "program/language/program.h"
#include "reducer/search.h"

namespace torchrift::language {

reducer::Reduction<Program> reduce(const Program& program, const reducer::Goal<Program>& goal);

}  // namespace torchrift::language
