#pragma once

#include <optional>

#include "generators/language/drawing.h"
#include "program/language/program.h"
#include "support/rng.h"

namespace torchrift::language {

Program generate(Rng& rng, const Interest& interest = nullptr);
/// Empty when the change gives no valid program.
std::optional<Program> mutate(const Program& program, Rng& rng);
/// The first, with some statements of the second.
std::optional<Program> cross(const Program& first, const Program& second, Rng& rng);

}  // namespace torchrift::language
