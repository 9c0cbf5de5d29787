#pragma once

#include <optional>
#include <string>
#include <vector>

#include "observations/observation.h"
#include "program/pyro/model.h"

namespace torchrift::pyro {

/// A Python expression, and its value by brute force.
struct Answer {
  std::string expression;
  Role role = Role::Output;
  /// Flattened.
  std::vector<double> values;
};

/// What a route asks Pyro, and what Pyro must answer.
struct Query {
  /// The route's own form of the model.
  Model model;
  /// Python that follows the definitions.
  std::vector<std::string> lines;
  std::vector<Answer> answers;
};

/// Empty when the route has nothing to ask about this model.
std::optional<Query> query_for(const Model& model, const std::string& route);

/// Whether the route only runs an equivalent form through `elbo-grad`.
bool is_form_route(const std::string& route);

}  // namespace torchrift::pyro
