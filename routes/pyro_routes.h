#pragma once

#include <vector>

#include "routes/routes.h"

namespace torchrift {

/// Appends the ways to run a model and its guide. subjects/pyro/queries.cpp spells them.
std::vector<Route> with_pyro_routes(std::vector<Route> routes);

}  // namespace torchrift
