#include "program/python/state.h"

#include <algorithm>
#include <cctype>

#include "program/layout.h"
#include "program/python/expressions.h"

namespace torchrift::python {
namespace {

std::string suffix(int64_t earlier) { return earlier == 0 ? "" : std::to_string(earlier + 1); }

std::string state_name(const Program& program, const Input& state) {
  if (dress_of(program, state.home).slot == Slot::Layer) {
    for (const LayerArgument& argument :
         layer_arguments(*statements_in(program, state.home).at(0))) {
      if (!argument.access().empty() && argument.value != nullptr && *argument.value == state.id)
        return argument.slot;
    }
  }
  const auto earlier = std::ranges::count_if(program.inputs, [&](const Input& other) {
    return other.is_state() && other.id < state.id &&
           dress_of(program, other.home).slot != Slot::Layer &&
           other.type.is_number == state.type.is_number;
  });
  return (state.type.is_number ? "n" : "w") + suffix(earlier);
}

/// The module itself, inside its wrapper.
std::string module_path(const Program& program, Viewpoint from, size_t region, bool reads) {
  if (from ? frame_of(program, *from) == region : region == 0) {
    if (!dress_of(program, region).is_holder()) return "";
    return from ? "self" : kModel;
  }
  const Dress* wrapper = wrapper_of(program, region);
  return member_path(program, from, region, reads) +
         std::string(wrapper == nullptr ? "" : (reads ? wrapper->through : wrapper->inner));
}

}  // namespace

Words region_words(const Program& program, size_t region) {
  if (region == 0) return {{"fn", "f"}, {"cls", "Model"}, {"id", ""}};
  const Slot slot = dress_of(program, region).slot;
  int64_t earlier = 0;
  for (size_t other = 1; other < region; ++other)
    earlier += dress_of(program, other).slot == slot ? 1 : 0;
  const std::string id = suffix(earlier);
  const char* type = slot == Slot::Module ? "Block" : (slot == Slot::Function ? "Step" : "Custom");
  return {{"fn", "step" + id}, {"cls", type + id}, {"id", id}};
}

std::string member_name(const Program& program, size_t region) {
  return (dress_of(program, region).slot == Slot::Layer ? "layer" : "block") +
         region_words(program, region).at("id");
}

std::string member_path(const Program& program, Viewpoint from, size_t region, bool reads) {
  const std::string owner = module_path(program, from, owner_of(program, region), reads);
  return owner + (owner.empty() ? "" : ".") + member_name(program, region);
}

Words state_words(const Program& program, Viewpoint from, const Input& state, bool reads) {
  const Dress& access = dress_named(state.access);
  // Every module has the training flag, and its own name for a tied weight.
  const bool is_own =
      from && (access.holds == Holds::Training ||
               (access.is_tied && !is_within(program, state.home, frame_of(program, *from))));
  std::string name = state_name(program, state);
  Input data = state;
  data.requires_grad = false;
  Words words{
      {"name", name},
      {"self", is_own || access.is_global ? "self" : module_path(program, from, state.home, reads)},
      {"data", constructor(data) + (state.requires_grad ? "" : ", requires_grad=False")}};
  name[0] = static_cast<char>(std::toupper(name[0]));
  words["NAME"] = name;
  words["value"] = access.build.empty() ? constructor(state) : fill(access.build, words);
  return words;
}

std::string read_state(const Program& program, size_t from, const Input& state) {
  return fill(dress_named(state.access).code, state_words(program, from, state, true));
}

std::string observed_state(const Program& program, const Input& state) {
  const Dress& access = dress_named(state.access);
  const std::string_view stored = access.place.empty() ? access.code : access.place;
  return fill(access.observed.empty() ? stored : access.observed,
              state_words(program, std::nullopt, state, false));
}

std::optional<Lines> reads_from_outside(const Program& program) {
  if (!is_module(program)) return std::nullopt;
  Lines reads;
  for (const Input& input : program.inputs) {
    if (!input.is_state()) continue;
    const Dress& access = dress_named(input.access);
    if (access.bypasses_wrappers && input.home == 0) return std::nullopt;
    if (!access.is_global && access.reach != Reach::Copy && access.holds != Holds::Nothing)
      reads.push_back(fill(access.code, state_words(program, std::nullopt, input, true)));
  }
  return reads;
}

std::string set_state(const Program& program, const Input& state) {
  const Dress& access = dress_named(state.access);
  const Words words = state_words(program, std::nullopt, state, false);
  if (access.holds == Holds::Training)
    return fill(state.arguments.at(0) == true ? "$self.train()" : "$self.eval()", words);
  return fill(std::string(access.place) + " = $value", words);
}

}  // namespace torchrift::python
