// The text form of a network: its family, and then one line of JSON.

#include "program/text.h"

#include <algorithm>

#include "program/network/blocks.h"
#include "program/network/library.h"
#include "program/network/network.h"
#include "program/options.h"
#include "support/text.h"

namespace torchrift::network {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Input, name, example, dtype, shape, axes, fill, low, high)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Interface, inputs, axes, arguments, result, abilities,
                                   submodules, targets, seeds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Source, blocks, architecture, attention, depth, width, file,
                                   function, digest)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Call, sizes, manners)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Network, source, interface, options, manners, submodule, calls)

namespace {

constexpr std::string_view kHeading = "family model\n";
constexpr int64_t kLargest = 64;

void require(bool holds, const char* expectation) {
  if (!holds) throw ParseError(std::string("line 2: expected ") + expectation);
}

void validate(const Interface& interface) {
  require(std::ranges::none_of(interface.axes, &std::vector<int64_t>::empty),
          "sizes for each axis");
  for (const Input& input : interface.inputs) {
    const auto is_known = [&](int axis) { return axis < std::ssize(interface.axes); };
    require(input.axes.size() == input.shape.size() && std::ranges::all_of(input.axes, is_known),
            "a known axis for each dim");
    require(input.fill != "mask" || input.shape.size() == 2, "a mask of two dims");
  }
}

/// A generated model runs outside the sandbox, so its text may only name what the tables have.
void validate(const Source& source) {
  require(
      int{!source.blocks.empty()} + int{!source.architecture.empty()} + int{!source.file.empty()} ==
          1,
      "blocks, an architecture or a file");
  require(source.depth > 0 && source.depth <= kLargest && source.width > 0 &&
              source.width <= kLargest && std::ssize(source.blocks) <= kLargest,
          "a small model");
  for (const std::string& name : source.blocks) {
    require(
        find_block(name) != nullptr && find_block(name)->data == find_block(source.blocks[0])->data,
        "known blocks for one kind of data");
  }
  if (source.architecture.empty()) return;
  const Architecture* known = find_architecture(source.architecture);
  require(known != nullptr && std::ranges::count(attentions_of(*known), source.attention) > 0,
          "a known architecture and attention");
}

template <class Read>
auto reading(const Read& read) {
  try {
    return read();
  } catch (const Json::exception& error) {
    throw ParseError("line 2: " + shorten(error.what(), 120));
  }
}

}  // namespace

std::string to_text(const Network& network) {
  Json tree = network;
  if (!network.is_users()) tree["interface"] = Interface{};  // it follows from the source
  return std::string(kHeading) + dump(tree) + "\n";
}

Network parse_network(std::string_view text) {
  if (!text.starts_with(kHeading)) throw ParseError("line 1: expected family model");
  Network network =
      reading([&] { return Json::parse(text.substr(kHeading.size())).get<Network>(); });
  validate(network.source);
  validate(network.interface);
  require(!network.calls.empty(), "a call");
  for (const std::string& option : network.options)
    require(std::ranges::count(kOptions, option, &Option::name) > 0, "a known option");
  return tidied(std::move(network));
}

Interface interface_in(const Json& facts) {
  Interface interface = reading([&] { return facts.get<Interface>(); });
  validate(interface);
  return interface;
}

}  // namespace torchrift::network
