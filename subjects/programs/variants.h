#pragma once

#include <string>
#include <vector>

#include "corpus/extent.h"
#include "program/program.h"

namespace torchrift {

/// Its dtype, its form, and each word or flag among its arguments.
/// With `is_converted`, as they are once a `convert()` step has swapped float32 and float64.
Facets facets_of(const Program& program, const Statement& statement, bool is_converted = false);

/// Valid programs in which the statements of these operators differ in one such way. Without
/// `every_dtype`, one dtype stands for each class.
std::vector<Program> variants_of(const Program& program, const std::vector<std::string>& operators,
                                 bool every_dtype);

/// Valid programs in which a compound operator is written out in the plain ones that define it.
std::vector<Program> written_out(const Program& program);

}  // namespace torchrift
