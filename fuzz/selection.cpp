#include "fuzz/selection.h"

#include <fmt/format.h>

#include <algorithm>

#include "fuzz/health.h"
#include "oracles/scrub.h"
#include "support/error.h"
#include "support/text.h"

namespace torchrift {
namespace {

/// Precompiled headers take most of this. With less, a job would do nothing but rebuild them.
constexpr int64_t kLeastCacheMib = 700;
/// A reproducer of a hang ends itself after the campaign's limit.
constexpr int64_t kSecondsBeyondLimit = 180;

/// A backend or a kernel that cannot be loaded would make every program a finding.
void require_loadable(const Route& route, Worker& worker) {
  const std::string path =
      route.name.substr(0, route.name.find('=')).substr(route.name.find(':') + 1);
  const size_t colon = path.find(':');
  const std::string lookup =
      colon == std::string::npos
          ? fmt::format("import torch\ntorch._dynamo.lookup_backend('{}')", path)
          : fmt::format("import {0}\n{0}.{1}", path.substr(0, colon), path.substr(colon + 1));
  const Observation run = worker.run(lookup + "\ndef main(observe): pass");
  if (run.outcome != Outcome::Returned) {
    throw UserError(fmt::format("the target cannot load {}: {}: {}", path, run.failure.type,
                                headline(run.failure.message)));
  }
}

/// The routes that the settings name, in the order of `routes()`, with backends last.
std::vector<const Route*> named_routes(const CampaignSettings& settings) {
  std::vector<const Route*> named;
  for (const Route& route : routes()) {
    if (std::ranges::count(settings.routes, route.name) > 0) named.push_back(&route);
  }
  for (const std::string& name : settings.routes) {
    if (route_named(name).is_foreign) named.push_back(&route_named(name));
  }
  return named;
}

/// Packages that do not suit this PyTorch must not stop a campaign which did not ask for them.
bool works(const Route& route, Worker& worker) {
  try {
    require_working(worker, route);
    return true;
  } catch (const UserError&) {
    return false;
  }
}

/// The entry for a module that the target lacks; null when it has it.
LeftOut* gap_for(const std::string& module, Worker& worker, std::vector<LeftOut>& gaps) {
  if (module.empty() || worker.has_module(module)) return nullptr;
  const auto known = std::ranges::find(gaps, module, &LeftOut::module);
  return known == gaps.end() ? &gaps.emplace_back(module) : &*known;
}

}  // namespace

std::string describe(const LeftOut& gap) {
  std::vector<std::string> names;
  names.reserve(gap.families.size() + gap.routes.size());
  for (const std::string& family : gap.families) names.push_back("the family " + family);
  for (const std::string& route : gap.routes) names.push_back("the route " + route);
  return fmt::format("the target has no {}; left out: {}", gap.module, join(names, ", "));
}

WorkerOptions worker_options(const CampaignSettings& settings) {
  return {.python = settings.python,
          .seconds = settings.timeout_seconds,
          .memory_bytes = settings.memory_mib << 20,
          .cache_bytes = std::max(settings.cache_mib / settings.jobs, kLeastCacheMib) << 20,
          .uses_cuda = settings.uses_cuda,
          .is_sandboxed = settings.is_sandboxed};
}

ScriptSettings replay_settings(const CampaignSettings& settings) {
  return {.python = settings.python,
          .is_sandboxed = settings.is_sandboxed,
          .seconds = settings.timeout_seconds + kSecondsBeyondLimit,
          .memory_bytes = settings.memory_mib << 20};
}

bool names_every_route(const CampaignSettings& settings) {
  return std::ranges::all_of(routes(), [&](const Route& route) {
    return std::ranges::count(settings.routes, route.name) > 0;
  });
}

Selection select(const CampaignSettings& settings, Worker& worker) {
  Selection selection;
  std::vector<const Family*> present;
  for (const Family& family : families()) {
    if (std::ranges::count(settings.families, family.name) == 0) continue;
    if (LeftOut* gap = gap_for(family.needs, worker, selection.left_out)) {
      gap->families.push_back(family.name);
    } else {
      present.push_back(&family);
    }
  }
  for (const Route* named : named_routes(settings)) {
    const Route& route = *named;
    if (settings.uses_cuda && route.name == "triton") continue;  // `inductor` writes Triton there
    if (route.is_foreign) require_loadable(route, worker);
    const auto takes_it = [&](const Family* family) { return family->sample()->takes(route); };
    if (std::ranges::none_of(present, takes_it)) continue;
    if (LeftOut* gap = gap_for(route.needs, worker, selection.left_out)) {
      if (route.is_optional && !names_every_route(settings)) {
        throw UserError(
            fmt::format("the route {} needs {} in the target", route.name, route.needs));
      }
      gap->routes.push_back(route.name);
    } else if (route.is_optional && names_every_route(settings) && !works(route, worker)) {
      selection.left_out.push_back({.module = "matching " + route.needs, .routes = {route.name}});
    } else {
      selection.routes.push_back(&route);
    }
  }
  for (const Family* family : present) {
    const auto is_taken = [&](const Route* route) { return family->sample()->takes(*route); };
    if (std::ranges::any_of(selection.routes, is_taken))
      selection.families.emplace_back(family, family->time_share);
  }
  if (selection.families.empty()) {
    throw UserError("nothing to run: " + (selection.left_out.empty()
                                              ? "none of these routes takes these families"
                                              : describe(selection.left_out[0])));
  }
  return selection;
}

void warm_up(Worker& worker, const Selection& selection) {
  if (worker.has_module("cuda")) {
    // Each child warms up by itself, so one program must do.
    const auto dearest = std::ranges::find_if(selection.routes, &Route::generates_code);
    Rng rng(0);
    const SubjectPtr sample = family_named("tensor").sample()->on_cuda(rng);
    worker.warm_up({sample->warm_up_module(
        route_named(dearest == selection.routes.end() ? "aot" : "inductor"))});
    return;
  }
  std::vector<std::string> modules;
  // A fault is located and reduced on the routes below.
  std::vector<const Route*> used = selection.routes;
  for (size_t i = 0; i < used.size(); ++i) {
    for (const std::string& name : used[i]->builds_on) {
      if (std::ranges::count(used, &route_named(name)) == 0) used.push_back(&route_named(name));
    }
  }
  for (const Route* route : used) {
    for (const auto& [family, weight] : selection.families) {
      const SubjectPtr sample = family->sample();
      const std::string module = sample->takes(*route) ? sample->warm_up_module(*route) : "";
      if (!module.empty() && std::ranges::count(modules, module) == 0) modules.push_back(module);
    }
  }
  worker.warm_up(std::move(modules));
}

}  // namespace torchrift
