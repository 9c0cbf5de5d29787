#pragma once

#include <string>

#include "program/flow/flow.h"
#include "routes/routes.h"

namespace torchrift::flow {

/// A flow as a route that compiles, traces or copies runs it.
struct Passage {
  Passage(Flow original, const Route& route);

  Terms terms;
  /// Without the dresses and the steps that lie outside the terms.
  Flow flow;
  python::Compilation compilation;
  /// Why the route promises nothing about it; empty when it does.
  std::string refusal;
};

}  // namespace torchrift::flow
