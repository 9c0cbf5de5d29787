#pragma once

#include <set>
#include <string>
#include <vector>

#include "program/program.h"

namespace torchrift {

/// What a program exercises, as far as its text tells: each operator with its dtype, arguments and
/// sizes, and each dress with its surroundings. Sorted, without repeats.
std::vector<std::string> features_of(const Program& program);
/// Those of one of its statements.
std::set<std::string> features_of(const Program& program, const Statement& statement);

/// See `Subject::manners`.
std::vector<std::string> manners_of(const Program& program);

/// See `Subject::dearness`.
double dearness_of(const Program& program);

}  // namespace torchrift
