#pragma once

#include <optional>

#include "corpus/records.h"
#include "program/pyro/model.h"

namespace torchrift::pyro {

/// The constructs that the model uses, as operators, and its sorts of inference, as traits.
Essentials essentials_of(const Model& model);

/// The names of all that `essentials_of` can list as operators.
std::vector<std::string> constructs();

/// Takes out the rarest of the essentials, which leaves the most of the model in place.
std::optional<Model> without_essentials(const Model& model, const Essentials& essentials);

}  // namespace torchrift::pyro
