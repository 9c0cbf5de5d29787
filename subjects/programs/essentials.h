#pragma once

#include <optional>

#include "corpus/records.h"
#include "program/program.h"

namespace torchrift {

/// Of a reduced program, what its fault needs; of any other, all that it has.
Essentials essentials_of(const Program& program);

/// The arguments' dtypes, but for the usual ones.
std::vector<std::string> notable_dtypes(const Program& program);

/// The program with the same values, but without the essential part. Empty when there is none.
std::optional<Program> without_essentials(const Program& program, const Essentials& essentials);

}  // namespace torchrift
