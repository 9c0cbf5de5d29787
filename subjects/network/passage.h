#pragma once

#include <string>

#include "program/network/script.h"
#include "routes/routes.h"

namespace torchrift::network {

/// The stage of a script that takes this route; null for a route that no script is watched on.
const Route* stage_of(const Route& route);

/// A network on one route, without what that route does not promise.
struct Passage {
  Passage(const Network& whole, const Route& route);

  [[nodiscard]] std::string script() const {
    return network::script(network, harness, compilation);
  }

  Terms terms;
  Network network;
  python::Harness harness;
  python::Compilation compilation;
};

}  // namespace torchrift::network
