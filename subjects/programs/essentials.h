#pragma once

#include <optional>

#include "corpus/records.h"
#include "program/program.h"

namespace torchrift {

/// Of a reduced program, what its fault needs; of any other, all that it has.
Essentials essentials_of(const Program& program);

/// The arguments' dtypes, but for the usual ones.
std::vector<std::string> notable_dtypes(const Program& program);

/// Of the statements that have one of the essential operators.
Facets facets_of(const Program& program, const Essentials& essentials);

/// Whether each essential operator has a statement inside the extent.
bool lies_in(const Program& program, const Essentials& essentials);

/// The program with the same values, but without the essential part. Empty when there is none.
std::optional<Program> without_essentials(const Program& program, const Essentials& essentials);

}  // namespace torchrift
