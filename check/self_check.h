#pragma once

#include <optional>
#include <string>

#include "check/check.h"

namespace torchrift::scripts {

/// For a fault that lets the script exit with 0: the script with an assertion that compiled equals
/// eager, which has been seen to fail as written and to hold in eager. Empty when none was found.
std::optional<std::string> with_self_check(ScriptWorker& worker, const std::string& script,
                                           const Symptom& symptom);

}  // namespace torchrift::scripts
