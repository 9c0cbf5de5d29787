#pragma once

#include <optional>
#include <string>

#include "observations/verdict.h"
#include "program/program.h"
#include "program/python/scripts.h"
#include "routes/routes.h"

/// Turns what the oracles know into the assertions of stand-alone scripts.
namespace torchrift {

/// The one comparison that shows the failed `verdict`.
python::Check check_for(const Verdict& verdict);

/// Fails as long as the failed `verdict` holds.
std::string reproducer_for(const Program& program, const Route& route, const Verdict& verdict);

/// Compares all that the oracles compare, with the tolerances that rounding needs. Empty when the
/// route declines the program, or that is so ill-conditioned that no tolerance would do.
std::optional<std::string> self_checking_script_for(const Program& program, const Route& route);

}  // namespace torchrift
