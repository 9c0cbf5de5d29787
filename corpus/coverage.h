#pragma once

#include <string>
#include <vector>

#include "corpus/store.h"

namespace torchrift {

/// The entries' names, from every stored campaign.
std::vector<std::string> operators_judged_on(Store& store, const std::string& route);

}  // namespace torchrift
