#pragma once

#include <array>
#include <string>

namespace torchrift {

/// The first three of `2.15.0.dev20260101+cpu`. Those that it lacks are 0.
std::array<int, 3> numbers_of_version(const std::string& version);

/// By those numbers, so that 2.10 follows 2.9, and all nightlies of one release are of one age.
bool is_older(const std::string& first, const std::string& second);

}  // namespace torchrift
