#include "subjects/flow/essentials.h"

#include <algorithm>
#include <set>

#include "program/flow/types.h"

namespace torchrift::flow {
namespace {

// Stored, and part of findings' ids.
constexpr const char* kMixture = "MixtureSameFamily";

/// Empty for what the reducer puts in place of any other layer.
std::string token_of(const Layer& layer) {
  const Transform& transform = *layer.transform;
  if (transform.is_plain && !transform.is_module) return "";
  return std::string(transform.title);
}

bool has(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::count(names, name) > 0;
}

void remove_operators(Flow& flow, const std::vector<std::string>& operators) {
  if (has(operators, flow.base->name)) flow.base = bases().data();
  flow.is_mixture &= !has(operators, kMixture);
  const auto is_essential = [&](const Layer* layer) { return has(operators, token_of(*layer)); };
  while (true) {
    const std::vector<Layer*> layers = all_layers(flow);
    const auto found = std::ranges::find_if(layers, is_essential);
    if (found == layers.end()) break;
    **found = {};
  }
  // What came after may have needed the values that they made.
  while (!type_after(flow.layers, base_type(flow))) flow.layers.pop_back();
}

void remove_traits(Flow& flow, const Essentials& essentials) {
  const Flow whole = flow;
  std::erase_if(flow.dresses,
                [&](const Dress* dress) { return essentials.has(Trait::dress(dress->name)); });
  flow.reaches_in &= flow.dress(Slot::Wrapper) != nullptr;
  if (flow == whole)
    std::erase_if(flow.options,
                  [&](const std::string& option) { return essentials.has(Trait::option(option)); });
  if (flow != whole || !essentials.has(Trait::Cache)) return;
  for (Layer* layer : all_layers(flow)) layer->is_cached = false;
}

}  // namespace

Essentials essentials_of(const Flow& flow) {
  std::set<std::string> operators;
  std::set<Trait> traits;
  for (const std::string& option : flow.options) traits.insert(Trait::option(option));
  for (const Layer* layer : all_layers(flow)) {
    operators.insert(token_of(*layer));
    if (layer->is_cached) traits.insert(Trait::Cache);
    if (layer->transform->is_conditional) traits.insert(Trait::Context);
  }
  operators.erase("");
  if (flow.base != bases().data()) operators.emplace(flow.base->name);
  if (flow.is_mixture) operators.insert(kMixture);
  for (const Dress* dress : flow.dresses) traits.insert(Trait::dress(dress->name));
  if (flow.scenario != Scenario::Call) traits.insert(Trait::Autograd);
  if (flow.scenario == Scenario::Train || flow.resizes) traits.insert(Trait::SecondCall);
  if (operators.empty() && traits.empty()) {
    for (const Layer* layer : all_layers(flow)) operators.emplace(layer->transform->title);
  }
  return {{operators.begin(), operators.end()}, {traits.begin(), traits.end()}};
}

std::optional<Flow> without_essentials(const Flow& flow, const Essentials& essentials) {
  Flow rest = flow;
  if (essentials.operators.empty()) {
    remove_traits(rest, essentials);
  } else {
    remove_operators(rest, essentials.operators);
  }
  if (rest == flow) return std::nullopt;
  rest = with_a_possible_use(std::move(rest));
  return is_valid(rest) ? std::optional(std::move(rest)) : std::nullopt;
}

}  // namespace torchrift::flow
