#pragma once

#include <string>

#include "corpus/records.h"

namespace torchrift {

/// Whether a program with these parts has all that a finding needs.
bool has_all(const Essentials& parts, const Essentials& needed);

/// Whether `token`, such as `div(rounding_mode)`, is the same operator as `essential`, with at
/// least its keywords.
bool covers(const std::string& token, const std::string& essential);

Trait trait_of_option(const std::string& option);

}  // namespace torchrift
