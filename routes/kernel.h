#pragma once

#include "routes/routes.h"

namespace torchrift {

/// Starts the name of a route on which a library's function stands in for a built-in operator:
/// `module:function=operator` follows.
inline constexpr std::string_view kKernelPrefix = "kernel:";

/// Throws UserError for a name that is not of that form.
Route kernel_route(const std::string& name);

/// The operator that a kernel's route replaces; empty for any other route.
std::string replaced_operator(const Route& route);

}  // namespace torchrift
