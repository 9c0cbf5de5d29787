#include "program/flow/types.h"

#include <algorithm>
#include <numeric>

namespace torchrift::flow {
namespace {

constexpr int kHighestRank = 3;
constexpr int kLargestSize = 12;
constexpr int kMostElements = 18;
constexpr size_t kMostLayers = 12;

bool is_small(const Sizes& shape) {
  return std::ssize(shape) <= kHighestRank &&
         std::ranges::all_of(shape, [](int size) { return size >= 1 && size <= kLargestSize; }) &&
         element_count(shape) <= kMostElements;
}

bool lies_within(Space inner, Space outer) {
  if (inner == outer || outer == Space::Real) return inner == outer || !is_structured(inner);
  if (outer == Space::AboveMinusOne && (inner == Space::Positive || inner == Space::Symmetric))
    return true;
  return inner == Space::Unit && outer < Space::Ordered;
}

/// How many dims the layer takes, and the sizes that it puts in their place.
std::optional<std::pair<int, Sizes>> reshaping(const Layer& layer, const Type& type) {
  switch (layer.transform->form) {
    case Form::Stick:
      return {{1, {type.size(1) + (layer.is_inverted ? -1 : 1)}}};
    case Form::Triangle:
      if (layer.is_inverted && type.rank() < 2) return std::nullopt;
      for (int side = 2; side <= 4; ++side) {
        const int below_diagonal = side * (side - 1) / 2;
        if (type.size(1) != (layer.is_inverted ? side : below_diagonal)) continue;
        if (layer.is_inverted) return {{2, {below_diagonal}}};
        return {{1, {side, side}}};
      }
      return std::nullopt;
    case Form::Reshape:
      if (!is_small(layer.sizes) ||
          element_count(layer.sizes) !=
              element_count({type.shape.end() - layer.rank, type.shape.end()}))
        return std::nullopt;
      return {{layer.rank, layer.sizes}};
    default:
      return {{layer.rank, {type.shape.end() - layer.rank, type.shape.end()}}};
  }
}

std::optional<Type> after_leaf(const Layer& layer, Type type) {
  const Transform& transform = *layer.transform;
  const Space from = layer.is_inverted ? transform.to : transform.from;
  const int dim = std::max(layer.rank, 1);
  const bool is_long_enough =
      transform.least_size == 0 || (dim <= type.rank() && type.size(dim) >= transform.least_size);
  if (!layer.parts.empty() || !is_long_enough || !lies_within(type.space, from))
    return std::nullopt;
  const auto change = reshaping(layer, type);
  if (!change) return std::nullopt;
  type.shape.resize(type.rank() - change->first);
  type.batch_rank = std::min(type.batch_rank, type.rank());
  std::ranges::copy(change->second, std::back_inserter(type.shape));
  type.fills_space &= type.space == from;
  type.space = layer.is_inverted ? transform.from : transform.to;
  return is_small(type.shape) ? std::optional(type) : std::nullopt;
}

std::optional<Type> after_independent(const Layer& layer, const Type& type) {
  Type loose = type;
  loose.batch_rank = type.rank();
  std::optional<Type> after =
      layer.parts.size() == 1 ? type_after(layer.parts, loose) : std::nullopt;
  if (!after || after->batch_rank < layer.rank) return std::nullopt;
  after->batch_rank = std::min(type.batch_rank, after->batch_rank - layer.rank);
  return after;
}

std::optional<Type> after_slices(const Layer& layer, const Type& type) {
  const bool is_cat = layer.transform->form == Form::Cat;
  const Sizes lengths = is_cat ? layer.sizes : Sizes(layer.parts.size(), 1);
  if (is_structured(type.space) || lengths.size() != layer.parts.size() ||
      std::ranges::count(lengths, 0) > 0 ||
      std::reduce(lengths.begin(), lengths.end()) != type.size(layer.rank))
    return std::nullopt;
  Type whole = type;
  std::set<Space> spaces;
  for (size_t part = 0; part < layer.parts.size(); ++part) {
    const Type slice = slice_type(layer, part, type);
    const std::optional<Type> after = type_after(layer.parts[part], slice);
    if (!after || after->shape != slice.shape || is_structured(after->space)) return std::nullopt;
    // For a `Stack`, the most that PyTorch may count as its event.
    whole.batch_rank = std::min(whole.batch_rank, after->batch_rank);
    whole.fills_space &= after->fills_space;
    spaces.insert(after->space);
  }
  const bool is_uniform = spaces.size() == 1 && !spaces.contains(Space::Ordered);
  whole.space = is_uniform ? *spaces.begin() : Space::Real;
  whole.fills_space &= is_uniform;
  return whole;
}

bool has_only_its_settings(const Layer& layer) {
  const Transform& transform = *layer.transform;
  return layer.rank >= transform.least_rank && layer.rank <= transform.most_rank &&
         (transform.has_tensors() || layer.spread == 0) &&
         (transform.name == "affine" || !layer.is_learned) &&
         (layer.sizes.empty() || transform.form == Form::Reshape || transform.form == Form::Cat) &&
         !(transform.is_module && layer.is_cached) && !(transform.is_one_way && layer.is_inverted);
}

bool holds_any(const Layer& layer, bool Transform::* property) {
  return has_layer({.layers = layer.parts}, property);
}

std::string_view problem_with_layers(const Flow& flow) {
  if (all_layers(flow).size() > kMostLayers) return "too many layers";
  if (!type_after(flow.layers, base_type(flow))) return "a layer does not take what it is given";
  for (const Layer* layer : all_layers(flow)) {
    if (holds_any(*layer, &Transform::is_conditional) || holds_any(*layer, &Transform::is_one_way))
      return "a container holds a conditional or a one-way transform";
    const bool recaches = layer->is_cached || layer->transform->form == Form::Independent;
    if (recaches && holds_any(*layer, &Transform::is_module)) return "a module has no with_cache";
  }
  const auto is_one_way = [](const Layer& layer) { return layer.transform->is_one_way; };
  return std::ranges::is_partitioned(flow.layers, std::not_fn(is_one_way))
             ? ""
             : "a one-way transform must get its own result back";
}

std::string_view problem_with_use(const Flow& flow) {
  const Type type = type_after(flow.layers, base_type(flow)).value();
  const bool takes_data =
      type.fills_space && type.space <= Space::Simplex && !has_layer(flow, &Transform::is_one_way);
  if (flow.use == Use::LogProb ? !takes_data : flow.resizes) return "it cannot be given data";
  if (flow.resizes && flow.draws == 0) return "it has no sample dim to resize";
  if (flow.use == Use::RSample && flow.is_mixture) return "a mixture has no rsample";
  const bool needs_parameters = flow.scenario == Scenario::Train ||
                                (flow.scenario == Scenario::Backward && flow.use != Use::LogProb);
  if (needs_parameters && (!has_parameters(flow) || flow.use == Use::Sample))
    return "it has nothing to train";
  // What a constructor derives from a parameter would go stale.
  if (flow.learns_base && (flow.keeping != Keeping::Rebuilt || flow.base->name == "Uniform"))
    return "this base cannot be learned";
  return {};
}

std::string_view problem_with_dresses(const Flow& flow) {
  int lookups = 0;
  const Dress* access = flow.dress(Slot::Access);
  for (const Dress* dress : flow.dresses) {
    if (!suits_flows(*dress) || std::ranges::count(flow.dresses, dress->slot, &Dress::slot) > 1)
      return "a dress does not suit a flow, or shares its slot";
    lookups += dress->members.find("def __getattr__") == std::string_view::npos ? 0 : 1;
    if (dress->is_fragile &&
        (has_parameters(flow) || (access != nullptr && access->looks_up_missing_names)))
      return "this __getattr__ would recurse";
  }
  if (lookups > 1) return "two dresses define __getattr__";
  if (access != nullptr && flow.keeping != Keeping::Attribute) return "there is no attribute";
  if (flow.reaches_in &&
      (flow.dress(Slot::Wrapper) == nullptr || flow.dress(Slot::Module) != nullptr))
    return "reaching in needs a submodule that is not called";
  return flow.options.contains("script") ? "TorchScript's language has no distributions" : "";
}

}  // namespace

int element_count(const Sizes& sizes) {
  return std::reduce(sizes.begin(), sizes.end(), 1, std::multiplies());
}

Type base_type(const Flow& flow) {
  return {flow.shape, flow.base->space, static_cast<int>(flow.shape.size()) - flow.event_rank};
}

std::optional<Type> type_after(const Layer& layer, const Type& type) {
  if (!has_only_its_settings(layer) || std::max(layer.rank, layer.spread) > type.rank())
    return std::nullopt;
  switch (layer.transform->form) {
    case Form::Compose:
      return type_after(layer.parts, type);
    case Form::Independent:
      return after_independent(layer, type);
    case Form::Cat:
    case Form::Stack:
      return after_slices(layer, type);
    default:
      return after_leaf(layer, type);
  }
}

std::optional<Type> type_after(const std::vector<Layer>& layers, Type type) {
  for (const Layer& layer : layers) {
    std::optional<Type> next = type_after(layer, type);
    if (!next) return std::nullopt;
    type = std::move(*next);
  }
  return type;
}

Type slice_type(const Layer& layer, size_t part, Type type) {
  const auto along = type.shape.end() - layer.rank;
  if (layer.transform->form == Form::Cat) {
    *along = layer.sizes.at(part);
  } else {
    type.shape.erase(along);
  }
  type.batch_rank = type.rank();
  if (type.space == Space::Ordered) {
    type.space = Space::Real;
    type.fills_space = false;
  }
  return type;
}

std::string_view problem_with(const Flow& flow) {
  if (!is_small(flow.shape) || flow.event_rank < flow.base->event_rank ||
      flow.event_rank > std::ssize(flow.shape) ||
      (flow.base->space == Space::Simplex && flow.shape.back() < 2))
    return "the shape does not suit the base";
  for (const auto rule : {problem_with_layers, problem_with_use, problem_with_dresses}) {
    if (const std::string_view problem = rule(flow); !problem.empty()) return problem;
  }
  return {};
}

Flow with_a_possible_use(Flow flow) {
  if (!has_parameters(flow) && !is_valid(flow)) flow.scenario = Scenario::Call;
  if (flow.use == Use::LogProb && !is_valid(flow)) {
    flow.use = Use::Score;
    flow.resizes = false;
  }
  return flow;
}

bool suits_flows(const Dress& dress) {
  // A flow's caches are state, and its module may have no argument or two.
  return dress.weight > 0 && dress.slot != Slot::Layer && dress.slot != Slot::Statement &&
         dress.holds == Holds::Any && dress.meaning == Meaning::None && !dress.needs_purity &&
         !dress.needs_one_argument && !dress.needs_no_autograd && dress.name != "attribute" &&
         dress.name != "module";
}

}  // namespace torchrift::flow
