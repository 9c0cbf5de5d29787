#pragma once

#include <set>

#include "corpus/records.h"

namespace torchrift {

/// Every part that a generated program of any family can have.
std::set<Part> all_parts();

}  // namespace torchrift
