#pragma once

#include <optional>
#include <string>

#include "program/program.h"
#include "routes/routes.h"

namespace torchrift {

/// A program as a route runs it, or the reason why the route promises nothing about it.
struct Adapted {
  std::optional<Program> program;
  std::string reason;
};

/// Takes off the dresses and the steps that lie outside the terms.
Adapted adapt(const Program& program, const Terms& terms);

}  // namespace torchrift
