#pragma once

#include "program/network/network.h"
#include "reducer/search.h"

namespace torchrift::network {

reducer::Reduction<Network> reduce(const Network& start, const reducer::Goal<Network>& goal);

}  // namespace torchrift::network
