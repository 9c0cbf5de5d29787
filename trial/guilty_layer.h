#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "trial/trial.h"

namespace torchrift {

struct GuiltyLayer {
  /// One, or the fewest that go wrong when they are fused.
  std::vector<Submodule> layers;
  /// Of those alone. Its variation has the focus.
  Judgement judgement;
};

/// The first submodule that goes wrong when it gets eager's own inputs, as deep as that holds.
/// `whole` is a failure, or a difference whose rounding has grown. `on_try` gets each name.
std::optional<GuiltyLayer> find_guilty_layer(
    Runnable& runnable, const Route& route, const Judgement& whole,
    const std::function<void(const std::string&)>& on_try = [](const std::string&) {});

}  // namespace torchrift
