#include "generators/network/networks.h"

#include <algorithm>

#include "program/network/blocks.h"
#include "program/network/library.h"
#include "program/options.h"
#include "program/weights.h"

namespace torchrift::network {
namespace {

namespace odds = weights::networks;

constexpr size_t kMostCalls = 4;
constexpr int64_t kMostBlocks = 4;
/// Of the sizes of a call but for its largest, together, against the example.
constexpr double kMostGrowth = 3;

std::optional<Network>& users_model() {
  static std::optional<Network> model;
  return model;
}

Source draw_source(Rng& rng, double kind) {
  Source source{.width = rng.pick<int64_t>({8, 16, 16, 24, 36})};
  if (kind < odds::kFromLibrary) {
    const Architecture& architecture = architectures()[rng.below(architectures().size())];
    source.architecture = architecture.name;
    source.attention = rng.pick(attentions_of(architecture));
    source.depth = rng.between(1, 2);
    source.width = rng.pick<int64_t>({16, 24});
    return source;
  }
  const Block::Data data = blocks()[rng.below(blocks().size())].data;
  for (const int64_t count = rng.between(1, kMostBlocks); std::ssize(source.blocks) < count;) {
    const Block& block = blocks()[rng.below(blocks().size())];
    if (block.data == data) source.blocks.emplace_back(block.name);
  }
  return source;
}

Manners draw_manners(Rng& rng) {
  Manners manners;
  for (const Manner& manner : kManners) {
    if (rng.chance(manner.chance)) manners.emplace(manner.name);
  }
  return manners;
}

/// Most calls are used as the one before, so that their other sizes are what recompiles.
Call draw_call(const Network& network, Rng& rng) {
  const bool is_alike = !network.calls.empty() && rng.chance(odds::kUsedAsBefore);
  Call call{.manners = is_alike ? network.calls.back().manners : draw_manners(rng)};
  if (is_alike && rng.chance(odds::kStepsBetween)) call.manners.emplace("step");
  // Any one size may be large, but all at once would take the time of many programs.
  for (double growth = kMostGrowth + 1; growth > kMostGrowth;) {
    call.sizes.clear();
    growth = 1;
    double largest = 1;
    for (const std::vector<int64_t>& sizes : network.interface.axes) {
      call.sizes.push_back(rng.chance(odds::kOtherSize) ? rng.pick(sizes) : sizes[0]);
      const double factor = static_cast<double>(call.sizes.back()) / static_cast<double>(sizes[0]);
      growth *= std::max(factor, 1.0);
      largest = std::max(largest, factor);
    }
    growth /= largest;
  }
  return call;
}

std::set<std::string> draw_options(Rng& rng) {
  static const std::set<std::string_view> kWithoutSettings{"dynamic", "fullgraph", "strict",
                                                           "decompositions"};
  std::set<std::string> options;
  for (const Option& option : kOptions) {
    const bool is_setting = !option.settings.empty() || option.context.starts_with('_');
    const bool is_drawn = is_setting
                              ? rng.chance(option.chance * odds::kOfSettings)
                              : kWithoutSettings.contains(option.name) && rng.chance(option.chance);
    if (is_drawn) options.emplace(option.name);
  }
  if (rng.chance(odds::kStockToolchain)) options.emplace("stock_toolchain");
  return options;
}

void draw_use(Network& network, Rng& rng) {
  network.manners = draw_manners(rng);
  network.options = draw_options(rng);
  const std::vector<std::string>& submodules = network.interface.submodules;
  const bool is_of_a_part = !submodules.empty() && rng.chance(odds::kOneSubmodule);
  network.submodule = is_of_a_part ? rng.pick(submodules) : "";
}

}  // namespace

void draw_only(Source source, Interface interface) {
  users_model() = Network{std::move(source), std::move(interface)};
}

std::string identity_drawn() { return identity_of(users_model().value_or(Network{}).source); }

Network generate(Rng& rng, double kind) {
  const std::optional<Network>& own = users_model();
  Network network = own ? *own : tidied({.source = draw_source(rng, kind)});
  draw_use(network, rng);
  do {
    network.calls.push_back(draw_call(network, rng));
  } while (network.calls.size() < kMostCalls && rng.chance(odds::kAnotherCall));
  return tidied(std::move(network));
}

std::optional<Network> mutate(const Network& network, Rng& rng) {
  Network mutant = network;
  if (rng.chance(odds::kMutatesUse)) {
    draw_use(mutant, rng);
  } else {
    mutant.calls.resize(rng.below(std::min(mutant.calls.size() + 1, kMostCalls)));
    mutant.calls.push_back(draw_call(mutant, rng));
  }
  mutant = tidied(std::move(mutant));
  return mutant == network ? std::nullopt : std::optional(std::move(mutant));
}

}  // namespace torchrift::network
