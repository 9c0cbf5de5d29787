#include "subjects/programs/passage.h"

#include <algorithm>

#include "executors/builtin/run.h"
#include "program/python/state.h"

namespace torchrift {

Passage::Passage(const Program& original, const Route& route)
    : route(route), terms(route.terms(original.options)), adapted(adapt(original, terms)) {
  // The sizes that follow a stand-in are unknown.
  if (adapted.program && reads_data(program()) &&
      (is_for_target(program()) || builtin::has_an_open_size_of_one(program())))
    terms.demands.insert(Demand::OpenSizeOfOne);
}

python::Compilation Passage::compilation(bool emulates_precision_casts) const {
  python::Harness harness = python::harness_of(program());
  harness.emulates_precision_casts = emulates_precision_casts;
  return route.spell(harness);
}

Observation Passage::comparable(Observation observation) const {
  for (const Input& input : program().inputs) {
    if (!input.is_state()) continue;
    const std::string name = python::observed_state(program(), input);
    // The route's own copy of the state shows in later calls.
    std::erase_if(observation.snapshots, [&](const Snapshot& snapshot) {
      return !terms.follows_state && snapshot.name == name;
    });
    if (dress_named(input.access).holds != Holds::Parameter) continue;
    for (Snapshot& snapshot : observation.snapshots)
      snapshot.is_optimized |= snapshot.name == name + ".grad";
  }
  return observation;
}

}  // namespace torchrift
