#pragma once

#include <optional>
#include <string>

#include "observations/observation.h"

/// Why a script raised, where the reason is known.
namespace torchrift::scripts {

/// When the script lacks something here: a package, a file, a GPU, the network.
std::optional<std::string> unmet_need(const Failure& failure);

/// How to mend a well-known mistake; else empty.
std::string cure_for(const Failure& failure);

}  // namespace torchrift::scripts
