#pragma once

#include <optional>

#include "corpus/records.h"
#include "program/flow/flow.h"

namespace torchrift::flow {

/// Its transforms and base, as operators; its dresses, options and settings, as traits.
Essentials essentials_of(const Flow& flow);

/// Takes out the essential transforms; without any, the essential traits.
std::optional<Flow> without_essentials(const Flow& flow, const Essentials& essentials);

}  // namespace torchrift::flow
