#include "subjects/flow/passage.h"

#include <algorithm>

#include "program/flow/module.h"

namespace torchrift::flow {

Passage::Passage(Flow original, const Route& route)
    : terms(route.terms(original.options)), flow(std::move(original)) {
  std::erase_if(flow.dresses, [&](const Dress* dress) { return dress->reach > terms.reach; });
  flow.reaches_in &= flow.dress(Slot::Wrapper) != nullptr;
  flow.resizes &= terms.takes_other_shapes;
  if (!terms.follows_state) flow.scenario = std::min(flow.scenario, Scenario::Backward);
  if (!terms.keeps_autograd) flow.scenario = Scenario::Call;
  if (terms.reach <= Reach::Trace) {
    // A graph keeps neither a check of data nor an assignment to the module.
    flow.validates = false;
    if (flow.keeping == Keeping::Cached) flow.keeping = Keeping::Rebuilt;
  }
  if (terms.records_one_run) {
    if (flow.use != Use::LogProb) refusal = "tracing may keep a random draw as a constant";
    terms.demands.insert(Demand::FxOfDistributions);
  }
  compilation = route.spell(module_of(flow).harness);
}

}  // namespace torchrift::flow
