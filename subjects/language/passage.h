#pragma once

#include "program/language/scripts.h"
#include "routes/routes.h"

namespace torchrift::language {

/// A program as it takes a route.
struct Passage {
  Passage(const Program& original, const Route& route);

  Program program;
  Terms terms;
  python::Harness harness;
  python::Compilation compilation;
};

}  // namespace torchrift::language
