#pragma once

#include <optional>

#include "program/network/network.h"
#include "support/rng.h"

namespace torchrift::network {

/// From now on every network is this one of the user's, used in another way.
void draw_only(Source source, Interface interface);
/// That one, as `identity_of` gives it; empty while networks are generated.
std::string identity_drawn();

/// Draws with the same `kind`, from 0 to 1, take their architecture from the same place.
Network generate(Rng& rng, double kind);
/// Empty when nothing has changed.
std::optional<Network> mutate(const Network& network, Rng& rng);

}  // namespace torchrift::network
