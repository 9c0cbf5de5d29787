#pragma once

#include "program/network/network.h"
#include "program/python/fill.h"

namespace torchrift::network {

std::vector<int64_t> shape_of(const Input& input, const Call& call);

/// The statements that make each input of a call.
python::Lines input_lines(const Network& network, const Call& call);

/// The dtype to which the weights are converted; empty for none.
std::string dtype_of(const Network& network);

}  // namespace torchrift::network
