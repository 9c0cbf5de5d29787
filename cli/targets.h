#pragma once

#include <string>

#include "executors/releases.h"

namespace torchrift::cli {

/// Installs it if need be, with a progress line. Ctrl-C then leaves nothing half made.
std::string python_of_release(const std::string& version);

}  // namespace torchrift::cli
