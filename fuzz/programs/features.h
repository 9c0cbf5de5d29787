#pragma once

#include <string>
#include <vector>

#include "program/program.h"

namespace torchrift {

/// What a program exercises, as far as its text tells: each operator with its dtype, arguments and
/// sizes, and each dress with its surroundings. Sorted, without repeats.
std::vector<std::string> features_of(const Program& program);

}  // namespace torchrift
