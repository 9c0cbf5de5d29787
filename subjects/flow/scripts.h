#pragma once

#include <optional>
#include <string>

#include "observations/verdict.h"
#include "oracles/references.h"
#include "subjects/flow/laws.h"
#include "subjects/flow/passage.h"

/// Whole Python files for a flow. All run in float64.
namespace torchrift::flow {

/// Observes each claim's `actual` as an output and its `expected` as an input, both under the name
/// of the first, and the law's sample as `sample`.
std::string worker_module(const Law& law, std::optional<Probe> probe = {});
/// Plays the scenario. The default compilation is the eager run.
std::string worker_module(const Flow& flow, const python::Compilation& compilation,
                          std::optional<Probe> probe = {});

std::string reproducer(const Law& law, const Verdict& verdict);
std::string reproducer(const Passage& passage, const Verdict& verdict);

std::string self_checking_script(const std::vector<Law>& laws);
std::string self_checking_script(const Passage& passage);

}  // namespace torchrift::flow
