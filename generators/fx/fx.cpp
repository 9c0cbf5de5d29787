// Models that FX can trace, with edits of the traced graph.

#include "generators/builder.h"
#include "generators/dressing.h"
#include "generators/family.h"
#include "generators/module/layers.h"
#include "program/weights.h"

namespace torchrift::generators {
namespace {

void grow(Builder& builder) {
  Rng& rng = builder.rng();
  const auto subject = builder.pick([](ValueId, const Type&) { return true; });
  if (subject && rng.chance(weights::fx::kLayerOrActivation)) {
    (rng.chance(weights::fx::kActivationOverLayer) ? add_activation : add_layer)(builder, *subject);
  } else {
    tensor_family().grow(builder);
  }
}

void dress(Program& program, Rng& rng) {
  std::vector<const Dress*> edits;
  for (const Dress& dress : dresses()) {
    if (!dress.edit.empty()) edits.push_back(&dress);
  }
  for (size_t position = 0; position < program.body.size(); ++position) {
    if (rng.chance(weights::fx::kEditedStatement))
      dress_statement(program, position, *rng.pick(edits));
  }
  use_layer_classes(program, rng);
  const auto is_traceable = [](const Dress& dress) { return dress.reach <= Reach::Trace; };
  if (rng.chance(weights::fx::kCallableRegion))
    add_region(program, rng,
               [&](const Dress& dress) { return dress.is_callable() && is_traceable(dress); });
  if (rng.chance(weights::fx::kTrimOrWrapper))
    add_trim(program, rng, [&](const Dress& dress) {
      return (dress.slot == Slot::Trim || dress.slot == Slot::Wrapper) && is_traceable(dress);
    });
  if (rng.chance(weights::fx::kState)) add_state(program, rng, is_traceable);
}

}  // namespace

Family fx_family() {
  return {"fx", begin_model, grow, dress, 0.5, 0.25, [](double) { return 0; }};
}

}  // namespace torchrift::generators
