#pragma once

#include <vector>

#include "routes/routes.h"

namespace torchrift {

/// Appends the laws that a flow must obey in eager. subjects/flow/laws.cpp spells them.
std::vector<Route> with_flow_routes(std::vector<Route> routes);

}  // namespace torchrift
