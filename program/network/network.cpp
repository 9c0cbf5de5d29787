#include "program/network/network.h"

#include <fmt/format.h>

#include <algorithm>

#include "program/network/blocks.h"
#include "program/network/library.h"

namespace torchrift::network {
namespace {

bool has_input(const Interface& interface, const auto& test) {
  return std::ranges::any_of(interface.inputs, test);
}

void keep_one_of(Manners& manners, std::initializer_list<const char*> rivals) {
  bool has_one = false;
  for (const char* rival : rivals) {
    if (has_one) manners.erase(rival);
    has_one |= manners.contains(rival);
  }
}

void keep_possible(Manners& manners, const Interface& interface, bool are_whole) {
  std::erase_if(manners, [&](const std::string& name) {
    const auto* manner = std::ranges::find(kManners, name, &Manner::name);
    return manner == kManners.end() || (manner->scope == Manner::Scope::Whole) != are_whole ||
           (manner->needs_ability && !interface.abilities.contains(name));
  });
}

void tidy_inputs(Manners& manners, const Interface& interface) {
  keep_one_of(manners, {"left_padded", "padded"});
  keep_one_of(manners, {"channels_last", "strided"});
  if (!has_input(interface, [](const Input& input) { return input.fill == "mask"; })) {
    manners.erase("left_padded");
    manners.erase("padded");
  }
  if (!has_input(interface, [](const Input& input) { return input.fill == "normal"; }))
    manners.erase("extreme");
  if (!has_input(interface, [](const Input& input) { return input.shape.size() == 4; }))
    manners.erase("channels_last");
  if (!has_input(interface, [](const Input& input) { return !input.shape.empty(); }))
    manners.erase("strided");
}

void tidy_calls(Network& network) {
  const Interface& interface = network.interface;
  bool has_gradients = false;
  for (Call& call : network.calls) {
    Manners& manners = call.manners;
    call.sizes.resize(interface.axes.size(), -1);
    for (size_t axis = 0; axis < call.sizes.size(); ++axis) {
      if (std::ranges::count(interface.axes[axis], call.sizes[axis]) == 0)
        call.sizes[axis] = interface.axes[axis][0];
    }
    keep_possible(manners, interface, false);
    tidy_inputs(manners, interface);
    if (network.manners.contains("generate")) {
      // It takes the last token of each row for a real one.
      for (const char* name : {"train", "backward", "no_grad", "padded"}) manners.erase(name);
    }
    keep_one_of(manners, {"inference_mode", "no_grad", "backward"});
    if (!has_gradients) manners.erase("step");
    if (&call == network.calls.data()) manners.erase("load");
    // A copy of the model would still call the compiled method of the original.
    if (&call == network.calls.data() || !network.submodule.empty() || network.has("generate"))
      manners.erase("copy");
    has_gradients = manners.contains("backward") || (has_gradients && !manners.contains("step"));
  }
}

}  // namespace

bool Network::has(const std::string& manner) const {
  return manners.contains(manner) || std::ranges::any_of(calls, [&](const Call& call) {
           return call.manners.contains(manner);
         });
}

std::string identity_of(const Source& source) {
  return source.file.empty()
             ? ""
             : fmt::format("{}:{} {:x}", source.file, source.function, source.digest);
}

Network tidied(Network network) {
  if (!network.source.blocks.empty()) network.interface = interface_of_blocks(network.source);
  if (!network.source.architecture.empty())
    network.interface = interface_of_library(network.source);
  Manners& manners = network.manners;
  keep_possible(manners, network.interface, true);
  // In half precision rounding chooses the next token, and then the runs have nothing in common.
  keep_one_of(manners, {"generate", "autocast", "bfloat16", "float16", "float64"});
  if (!manners.contains("generate")) manners.erase("static_cache");
  if (manners.contains("generate") ||
      std::ranges::count(network.interface.submodules, network.submodule) == 0)
    network.submodule.clear();
  tidy_calls(network);
  // Freezing makes constants of the weights, and works only without autograd.
  for (const char* name : {"train", "backward", "load", "generate"}) {
    if (network.has(name) || !network.submodule.empty()) network.options.erase("freezing");
  }
  if (network.options.contains("freezing")) {
    for (Call& call : network.calls) {
      if (!call.manners.contains("inference_mode")) call.manners.emplace("no_grad");
    }
  }
  return network;
}

}  // namespace torchrift::network
