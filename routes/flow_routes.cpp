#include "routes/flow_routes.h"

namespace torchrift {

std::vector<Route> with_flow_routes(std::vector<Route> routes) {
  std::vector<Route> own{
      {.name = "inverse"},
      {.name = "layer-shape"},
      {.name = "shapes", .builds_on = {"layer-shape"}},
      {.name = "jacobian", .builds_on = {"shapes"}},
      {.name = "density", .builds_on = {"inverse", "jacobian"}},
      {.name = "codomain", .builds_on = {"layer-shape"}},
      {.name = "support", .builds_on = {"codomain"}},
  };
  for (Route& route : own) {
    route.family = "flow";
    route.compiles = false;
    route.nominal_seconds = 0.02;
    routes.push_back(std::move(route));
  }
  return routes;
}

}  // namespace torchrift
