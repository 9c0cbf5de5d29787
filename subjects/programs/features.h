#pragma once

#include <set>
#include <string>
#include <vector>

#include "program/program.h"

namespace torchrift {

/// See `Subject::paths`: each operator with its arguments and sizes, and each dress with its
/// surroundings. Sorted, without repeats.
std::vector<std::string> paths_of(const Program& program);
std::set<std::string> paths_of(const Program& program, const Statement& statement);

/// A letter for complex, float, integer or bool.
char class_of(DType dtype);

/// Kernels differ by dtype where the Python that generates them does not.
std::string kernel_of(const Program& program, const Statement& statement);

/// What a program exercises, as far as its text tells: its paths and its kernels.
std::vector<std::string> features_of(const Program& program);

/// See `Subject::dearness`.
double dearness_of(const Program& program);

}  // namespace torchrift
