#pragma once

#include <string>

#include "observations/verdict.h"
#include "subjects/pyro/queries.h"

/// Whole Python files for a query.
namespace torchrift::pyro {

/// Observes each answer's expression as a flat float64 tensor.
std::string worker_module(const Query& query);

/// Runs the guide and the model once, with no enumeration and no ELBO. Observes both log densities
/// as `model` and `guide`, and the value that each enumerated site drew.
std::string plain_run_module(const Model& model);

/// Checks the one answer that the verdict is about; after an exception, only that the query runs.
std::string reproducer(const Query& query, const Verdict& verdict);

std::string self_checking_script(const Query& query);

}  // namespace torchrift::pyro
