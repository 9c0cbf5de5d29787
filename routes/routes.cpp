#include "routes/routes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "routes/flow_routes.h"
#include "routes/kernel.h"
#include "routes/pyro_routes.h"
#include "support/error.h"
#include "support/pattern.h"
#include "support/text.h"

namespace torchrift {

namespace {

Route backend_route(const std::string& name) {
  static const Pattern kSpelling(R"(([A-Za-z_][\w.]*):([A-Za-z_][\w.]*)|[\w.-]+)");
  const std::string backend = name.substr(kBackendPrefix.size());
  const Pattern::Groups parts = kSpelling.match(backend).value_or(Pattern::Groups{});
  if (parts.empty())
    throw UserError(fmt::format("the backend '{}' is neither a name nor module:function", backend));
  Route route = !parts[1].empty() ? compile_route(name, parts[1] + "." + parts[2], {parts[1]})
                                  : compile_route(name, fmt::format("\"{}\"", backend));
  route.builds_on = {"aot"};
  route.is_foreign = true;
  return route;
}

}  // namespace

const std::vector<Route>& routes() {
  static const std::vector<Route> kRoutes = [] {
    Route dynamo = compile_route("dynamo", R"("eager")");
    dynamo.in_scripts = {.order = 4, .backend = "eager"};
    dynamo.period = 8;  // it rarely fails where aot, which builds on it, passes
    Route aot = compile_route("aot", R"("aot_eager")");
    aot.builds_on = {"dynamo"};
    aot.in_scripts = {.order = 5, .lowers_to = "dynamo", .backend = "aot_eager"};
    Route inductor = compile_route("inductor", "");
    inductor.builds_on = {"aot"};
    inductor.spares = {"aot"};
    inductor.in_scripts = {.order = 6, .lowers_to = "aot", .backend = "inductor"};
    std::vector<Route> all{
        dynamo,       aot,          inductor,   triton_route(), inference_route(), export_route(),
        aoti_route(), onnx_route(), fx_route(), jit_route(),    copy_route()};
    return with_pyro_routes(with_flow_routes(all));
  }();
  return kRoutes;
}

const std::vector<const Route*>& script_stages() {
  static const Route kBackend = [] {
    Route route = backend_route(std::string(kBackendPrefix) + "any");
    route.name = "backend";
    route.in_scripts = {.order = 7, .lowers_to = "dynamo"};
    return route;
  }();
  static const Route kPyro{.name = "pyro",
                           .in_scripts = {.order = 9},
                           .terms = [](const std::set<std::string>&) { return Terms{}; }};
  static const std::vector<const Route*> kStages = [] {
    std::vector<const Route*> stages{&kBackend, &kPyro};
    for (const Route& route : routes()) {
      if (route.in_scripts.order > 0) stages.push_back(&route);
    }
    std::ranges::sort(stages, {}, [](const Route* route) { return route->in_scripts.order; });
    return stages;
  }();
  return kStages;
}

const Route& stage_named(const std::string& name) {
  for (const Route* stage : script_stages()) {
    if (stage->name == name) return *stage;
  }
  throw std::out_of_range("scripts have no stage " + name);
}

Terms terms_for_users_code(const Route& route) {
  Terms terms = route.terms({});
  Demands& demands = terms.demands;
  demands.insert({Demand::UsersCode, Demand::WholeGraph, Demand::MarkedSizes, Demand::OpenSizeOfOne,
                  Demand::CudaGraphs});
  if (demands.contains(Demand::Export)) demands.insert(Demand::UsersExport);
  if (demands.contains(Demand::TorchScript)) demands.insert(Demand::UsersTorchScript);
  // Its `except` clauses name the types.
  terms.keeps_exception_types = terms.reach == Reach::Compile;
  return terms;
}

const Route& route_named(const std::string& name) {
  static const Route kEager{.name = kEagerStage, .family = "all", .compiles = false};
  if (name == kEagerStage) return kEager;
  static std::map<std::string, Route> foreign;
  if (foreign.contains(name)) return foreign.at(name);
  if (name.starts_with(kBackendPrefix)) return foreign[name] = backend_route(name);
  if (name.starts_with(kKernelPrefix)) return foreign[name] = kernel_route(name);
  std::vector<std::string> known;
  for (const Route& route : routes()) {
    if (route.name == name) return route;
    known.push_back(route.name);
  }
  throw UserError(fmt::format("unknown route '{}'; the routes are {}", name, join(known, ", ")));
}

}  // namespace torchrift
