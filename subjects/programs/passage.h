#pragma once

#include "observations/observation.h"
#include "program/python/scripts.h"
#include "routes/routes.h"
#include "subjects/programs/adapt.h"

namespace torchrift {

/// One program on one route: what is run, how it is spelled, and what may be compared.
struct Passage {
  Passage(const Program& original, const Route& route);

  /// The rest requires that `adapted.program` is there.
  [[nodiscard]] const Program& program() const { return adapted.program.value(); }
  [[nodiscard]] python::Compilation compilation(bool emulates_precision_casts = false) const;
  /// Without the state that the terms leave open, and with the parameters' gradients marked.
  [[nodiscard]] Observation comparable(Observation observation) const;

  const Route& route;
  Terms terms;
  Adapted adapted;
};

}  // namespace torchrift
