#include "subjects/network/passage.h"

#include <algorithm>

namespace torchrift::network {
namespace {

/// A trace is of one mode, one set of weights and one kind of input.
Network adapted(Network network, const Terms& terms) {
  if (!terms.needs_module) return network;
  network.submodule.clear();
  for (const char* name : {"autocast", "generate"}) network.manners.erase(name);
  Call first = network.calls[0];
  for (const char* name : {"train", "backward", "inference_mode"}) first.manners.erase(name);
  for (Call& call : network.calls) {
    call.manners = first.manners;
    if (terms.records_one_run || !terms.takes_other_shapes) call.sizes = first.sizes;
  }
  // A model may keep something from call to call, which a trace does not follow.
  if (terms.records_one_run) network.calls.resize(1);
  return tidied(std::move(network));
}

}  // namespace

const Route* stage_of(const Route& route) {
  if (route.in_scripts.order > 0) return &route;
  if (route.name.starts_with(kBackendPrefix)) return &stage_named("backend");
  return route.name == "triton" ? &stage_named("inductor") : nullptr;
}

Passage::Passage(const Network& whole, const Route& route)
    : terms(route.terms(whole.options)),
      network(adapted(whole, terms)),
      harness(harness_of(network, terms.needs_module)),
      compilation(route.spell(harness)) {}

}  // namespace torchrift::network
