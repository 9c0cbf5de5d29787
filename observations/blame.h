#pragma once

#include <span>
#include <string>

#include "observations/run.h"
#include "support/channel.h"

/// How a guilty layer and a culprit are told, the same by every command.
namespace torchrift {

/// Joined with ` + `.
std::string names_of(std::span<const Submodule> layers);

/// The keys `module` and `culprit`, and what goes with them. Each is null when unknown.
Json blame_json(std::span<const Submodule> layers, const Suspect& culprit);

/// Lines for a person, each a label and its text.
std::vector<std::pair<std::string, std::string>> blame_lines(std::span<const Submodule> layers,
                                                             const Suspect& culprit);

}  // namespace torchrift
