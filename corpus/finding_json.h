#pragma once

#include "corpus/store.h"
#include "corpus/suppressions.h"

/// Findings as the command line, the HTTP API and the Python API give them.
namespace torchrift {

Json overview_of(const Finding& finding);

/// The overview, with its script, programs, cases and history.
Json details_of(Store& store, const Finding& finding, const Suppressions& suppressions);

/// With `suppressed`.
Json overview_of(const Finding& finding, const Suppressions& suppressions);

/// The latest result on each version of PyTorch, the newest version first.
Json versions_of(Store& store, const Finding& finding);

Json json_of(const Bisection& bisection);
std::string sentence_of(const Bisection& bisection);

}  // namespace torchrift
