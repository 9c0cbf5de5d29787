#pragma once

#include <string>

#include "program/network/network.h"
#include "program/python/harness.h"
#include "program/python/scripts.h"

namespace torchrift::network {

/// With `is_traced`, for a route that takes only a module and its tensors.
python::Harness harness_of(const Network& network, bool is_traced);

/// The network's calls, as a user would write them. `check` needs nothing more.
std::string script(const Network& network, const python::Harness& harness,
                   const python::Compilation& compilation);

/// Makes the calls in eager and compiled, and then the check. Its step counts the calls of what is
/// compiled, or for a gradient the backward passes.
std::string reproducer(const Network& network, const python::Harness& harness,
                       const python::Compilation& compilation, python::Check check,
                       bool is_of_a_gradient);

}  // namespace torchrift::network
