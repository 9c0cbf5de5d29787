#include "reducer/network/reduce.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "program/network/library.h"

namespace torchrift::network {
namespace {

using Edits = std::vector<Network>;

void add(Edits& edits, Network network, const auto& edit) {
  edit(network);
  edits.push_back(std::move(network));
}

/// A query compiles a whole model, so as much as can be goes in one.
Edits make_plain(const Network& network) {
  Edits edits;
  const auto unadorn = [](Network& plain) {
    plain.options.clear();
    plain.manners.clear();
    plain.submodule.clear();
  };
  add(edits, network, [&](Network& plain) {
    unadorn(plain);
    plain.calls = {{}};
  });
  for (const Call& call : network.calls)
    add(edits, network, [&](Network& plain) { plain.calls = {call}; });
  add(edits, network, unadorn);
  add(edits, network, [](Network& plain) {
    for (Call& call : plain.calls) call.manners.clear();
  });
  add(edits, network, [](Network& plain) {
    for (Call& call : plain.calls) call.sizes.clear();
  });
  add(edits, network, [](Network& plain) { plain.options.clear(); });
  return edits;
}

Edits shrink_the_model(const Network& network) {
  Edits edits;
  const std::vector<std::string>& blocks = network.source.blocks;
  for (size_t i = 0; blocks.size() > 1 && i < blocks.size(); ++i)
    add(edits, network, [&](Network& less) { less.source.blocks = {blocks[i]}; });
  const std::vector<std::string>& names = network.interface.submodules;
  const auto compiled = std::ranges::find(names, network.submodule);
  for (ptrdiff_t i = 0; blocks.size() > 2 && i < std::ssize(blocks); ++i) {
    add(edits, network, [&](Network& less) {
      less.source.blocks.erase(less.source.blocks.begin() + i);
      // Blocks are named by their places.
      if (compiled != names.end() && i < compiled - names.begin()) less.submodule = compiled[-1];
    });
  }
  add(edits, network, [](Network& less) { less.source.depth = 1; });
  if (const Architecture* known = find_architecture(network.source.architecture))
    add(edits, network, [&](Network& less) { less.source.attention = attentions_of(*known)[0]; });
  return edits;
}

Edits drop_one_thing(const Network& network) {
  Edits edits;
  for (ptrdiff_t i = std::ssize(network.calls) - 1; network.calls.size() > 1 && i >= 0; --i)
    add(edits, network, [&](Network& less) { less.calls.erase(less.calls.begin() + i); });
  for (const std::string& option : network.options)
    add(edits, network, [&](Network& less) { less.options.erase(option); });
  add(edits, network, [](Network& less) { less.submodule.clear(); });
  for (const Manner& manner : kManners) {
    add(edits, network, [name = std::string(manner.name)](Network& less) {
      less.manners.erase(name);
      for (Call& call : less.calls) call.manners.erase(name);
    });
  }
  for (size_t axis = 0; axis < network.interface.axes.size(); ++axis) {
    add(edits, network, [&](Network& less) {
      for (Call& call : less.calls) call.sizes[axis] = -1;
    });
  }
  return edits;
}

/// Lower is simpler.
auto complexity_of(const Network& network) {
  size_t adornments = network.options.size() + network.manners.size();
  for (const Call& call : network.calls) {
    adornments += call.manners.size();
    for (size_t axis = 0; axis < call.sizes.size(); ++axis)
      adornments += call.sizes[axis] == network.interface.axes[axis][0] ? 0 : 1;
  }
  const Source& source = network.source;
  return std::tuple(network.calls.size(), source.blocks.size(), source.depth, adornments,
                    !network.submodule.empty(), source.attention);
}

}  // namespace

reducer::Reduction<Network> reduce(const Network& start, const reducer::Goal<Network>& goal) {
  static constexpr std::array<reducer::Pass<Network>, 3> kPasses{make_plain, shrink_the_model,
                                                                 drop_one_thing};
  const auto admit = [](Network edit, const Network& best) {
    edit = tidied(std::move(edit));
    return complexity_of(edit) < complexity_of(best) ? std::optional(std::move(edit))
                                                     : std::nullopt;
  };
  return reducer::search<Network>(start, kPasses, admit, goal);
}

}  // namespace torchrift::network
