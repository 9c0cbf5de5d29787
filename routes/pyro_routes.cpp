#include "routes/pyro_routes.h"

namespace torchrift {

std::vector<Route> with_pyro_routes(std::vector<Route> routes) {
  std::vector<Route> own{
      {.name = "elbo"},
      {.name = "elbo-grad", .builds_on = {"elbo"}},
      {.name = "elbo-diff", .builds_on = {"elbo-grad"}},
      {.name = "elbo-jit", .builds_on = {"elbo-grad"}, .period = 3},
      {.name = "particles", .builds_on = {"elbo-grad"}},
      {.name = "enum-swap", .builds_on = {"elbo-grad"}},
      {.name = "plate-swap", .builds_on = {"elbo-grad"}},
      {.name = "markov-swap", .builds_on = {"elbo-grad"}},
      {.name = "reorder", .builds_on = {"elbo-grad"}},
      {.name = "trace-elbo", .builds_on = {"elbo-grad"}},
      {.name = "graph-elbo", .builds_on = {"trace-elbo"}},
      {.name = "marginals", .builds_on = {"elbo"}},
      {.name = "map", .builds_on = {"elbo"}},
  };
  for (Route& route : own) {
    route.needs = route.family = "pyro";
    route.compiles = route.name == "elbo-jit";
    route.nominal_seconds = 0.03;
    routes.push_back(std::move(route));
  }
  return routes;
}

}  // namespace torchrift
