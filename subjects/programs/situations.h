#pragma once

#include <map>
#include <string>

#include "program/program.h"

namespace torchrift {

/// What a program puts the compiler through, beyond its operators: a negative number read from
/// data, a twin with another constant, an option. There are only a few hundred, so a short campaign
/// that looks for them meets them all. Each has a weight, up to 1.
std::map<std::string, double> situations_of(const Program& program);

}  // namespace torchrift
