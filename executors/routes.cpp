#include "executors/routes.h"

#include <fmt/format.h>

#include <map>
#include <regex>

#include "executors/flow_routes.h"
#include "executors/pyro_routes.h"
#include "executors/routes/kernel.h"
#include "support/error.h"
#include "support/text.h"

namespace torchrift {

namespace {

Route backend_route(const std::string& name) {
  static const std::regex kSpelling(R"(([A-Za-z_][\w.]*):([A-Za-z_][\w.]*)|[\w.-]+)");
  const std::string backend = name.substr(kBackendPrefix.size());
  std::smatch parts;
  if (!std::regex_match(backend, parts, kSpelling))
    throw UserError(fmt::format("the backend '{}' is neither a name nor module:function", backend));
  Route route = parts[1].matched
                    ? compile_route(name, parts.str(1) + "." + parts.str(2), {parts.str(1)})
                    : compile_route(name, fmt::format("\"{}\"", backend));
  route.builds_on = {"aot"};
  route.is_foreign = true;
  return route;
}

}  // namespace

const std::vector<Route>& routes() {
  static const std::vector<Route> kRoutes = [] {
    Route dynamo = compile_route("dynamo", R"("eager")");
    dynamo.period = 8;  // it rarely fails where aot, which builds on it, passes
    Route aot = compile_route("aot", R"("aot_eager")");
    aot.builds_on = {"dynamo"};
    Route inductor = compile_route("inductor", "");
    inductor.builds_on = {"aot"};
    inductor.includes = "aot";
    std::vector<Route> all{dynamo,       aot,        inductor,    inference_route(), export_route(),
                           aoti_route(), fx_route(), jit_route(), copy_route()};
    return with_pyro_routes(with_flow_routes(all));
  }();
  return kRoutes;
}

std::optional<std::string> declared_limit(const Terms& terms, const Observation& run) {
  for (const Limit& limit : terms.limits) {
    if (run.failure.traceback.find(limit.text) != std::string::npos)
      return std::string(limit.reason);
  }
  return std::nullopt;
}

Observation within_terms(Observation observation, const Terms& terms) {
  for (Snapshot& snapshot : observation.snapshots) {
    if (!terms.keeps_aliasing) snapshot.storage = 0;
    if (!terms.keeps_autograd) snapshot.requires_grad = false;
  }
  return observation;
}

const Route& route_named(const std::string& name) {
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
