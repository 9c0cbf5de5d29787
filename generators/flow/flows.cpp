#include "generators/flow/flows.h"

#include <algorithm>

#include "program/flow/types.h"
#include "program/options.h"
#include "program/weights.h"

namespace torchrift::flow {
namespace {

constexpr int kAttempts = 30;
constexpr int kDeepestNesting = 2;

class Editor {
 public:
  Editor(Flow flow, Rng& rng) : flow_(std::move(flow)), rng_(rng) {
    // Half of the flows need no Pyro, and each leaves some transforms out.
    const bool has_pyro = rng.chance(weights::flows::kUsesPyro);
    for (const Transform& transform : transforms()) {
      if ((has_pyro || !transform.is_pyros()) &&
          (transform.is_plain || rng.chance(weights::flows::kTransformOffered)))
        weights_.emplace_back(&transform, transform.weight);
    }
  }

  [[nodiscard]] const Flow& flow() const { return flow_; }

  /// Draws anew until the result is valid, or gives up.
  bool attempt(void (Editor::*edit)(Flow&)) {
    for (int tries = 0; tries < kAttempts; ++tries) {
      Flow edited = flow_;
      (this->*edit)(edited);
      if (edited == flow_ || !is_valid(edited)) continue;
      flow_ = std::move(edited);
      return true;
    }
    return false;
  }

  void draw_base(Flow& flow) {
    std::vector<std::pair<const Base*, double>> choices;
    for (const Base& base : bases()) choices.emplace_back(&base, base.weight);
    flow.base = rng_.weighted(choices);
    if (flow.layers.empty()) {
      flow.shape.resize(rng_.pick({0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3}));
      for (int& size : flow.shape) size = rng_.pick({1, 2, 2, 2, 3, 3, 4});
    }
    flow.event_rank = between(0, std::ssize(flow.shape));
    flow.is_mixture = rng_.chance(weights::flows::kMixtureBase);
    flow.draws = rng_.pick({0, 1, 2, 2, 2, 3});
  }

  void append_layer(Flow& flow) { insert_layer_at(flow, std::ssize(flow.layers)); }
  void insert_layer(Flow& flow) { insert_layer_at(flow, between(0, std::ssize(flow.layers))); }

  void remove_layer(Flow& flow) {
    std::vector<Layer>& chain = *rng_.pick(all_chains(flow));
    if (!chain.empty()) chain.erase(chain.begin() + between(0, std::ssize(chain) - 1));
  }

  void change_layer(Flow& flow) {
    if (flow.layers.empty()) return;
    Layer& layer = *rng_.pick(all_layers(flow));
    if (layer.parts.empty() && rng_.chance(weights::flows::kChangeReplacesLayer)) {
      layer = new_layer(base_type(flow), kDeepestNesting);
    } else {
      bool& flag = layer.*rng_.pick({&Layer::is_inverted, &Layer::is_cached, &Layer::is_learned});
      flag = !flag;
    }
  }

  void draw_use(Flow& flow) {
    flow.use = rng_.weighted<Use>(
        {{Use::LogProb, 5}, {Use::Sample, 1}, {Use::RSample, 1.5}, {Use::Score, 2}});
    flow.keeping = rng_.weighted<Keeping>(
        {{Keeping::Attribute, 3}, {Keeping::Rebuilt, 2}, {Keeping::Cached, 1}});
    flow.learns_base = flow.keeping == Keeping::Rebuilt && rng_.chance(weights::flows::kLearnsBase);
    flow.scenario =
        rng_.pick({Scenario::Call, Scenario::Backward, Scenario::Train, Scenario::Train});
    flow.resizes = rng_.chance(weights::flows::kResizes);
    flow.validates = rng_.chance(weights::flows::kValidates);
  }

  void add_dress(Flow& flow) {
    const Slot slot = rng_.pick({Slot::Access, Slot::Access, Slot::Wrapper, Slot::Wrapper,
                                 Slot::Trim, Slot::Module, Slot::Function, Slot::Block});
    std::vector<std::pair<const Dress*, double>> choices;
    for (const Dress& dress : dresses()) {
      if (dress.slot == slot && suits_flows(dress)) choices.emplace_back(&dress, dress.weight);
    }
    std::erase(flow.dresses, flow.dress(slot));
    flow.dresses.push_back(rng_.weighted(choices));
    if (slot == Slot::Wrapper)
      flow.reaches_in = rng_.chance(weights::flows::kReachesThroughWrapper);
  }

  void draw_options(Flow& flow) {
    flow.options.clear();
    for (const Option& option : kOptions) {
      if (rng_.chance(option.chance)) flow.options.emplace(option.name);
    }
  }

 private:
  int between(int64_t low, int64_t high) { return static_cast<int>(rng_.between(low, high)); }

  void insert_layer_at(Flow& flow, ptrdiff_t position) {
    const auto place = flow.layers.begin() + position;
    const Type type = type_after({flow.layers.begin(), place}, base_type(flow)).value();
    flow.layers.insert(place, new_layer(type, 0));
  }

  /// A random way to write the count as a product.
  Sizes factors_of(int count) {
    Sizes sizes;
    while (count > 1 ? rng_.chance(weights::flows::kAnotherFactor)
                     : rng_.chance(weights::flows::kAnotherUnitFactor)) {
      const int factor = between(1, count);
      if (count % factor != 0) continue;
      sizes.push_back(factor);
      count /= factor;
    }
    if (count > 1) sizes.push_back(count);
    return sizes;
  }

  /// One that takes such values; for a slice, one that also keeps their shape.
  Layer fitting_layer(const Type& type, int depth, bool keeps_shape) {
    for (int tries = 0; tries < kAttempts; ++tries) {
      Layer layer = new_layer(type, depth);
      const std::optional<Type> after = type_after(layer, type);
      if (after && (!keeps_shape || after->shape == type.shape)) return layer;
    }
    return {};
  }

  void add_parts(Layer& layer, Type type, int depth) {
    const Form form = layer.transform->form;
    if (form == Form::Compose || form == Form::Independent) {
      for (int count = form == Form::Compose ? rng_.pick({0, 1, 2, 2, 2, 3}) : 1; count > 0;
           --count) {
        layer.parts.push_back(fitting_layer(type, depth, false));
        type = type_after(layer.parts.back(), type).value_or(type);
      }
      return;
    }
    for (int left = type.size(layer.rank); left > 0;) {
      const int length = form == Form::Cat ? between(1, std::max(left - 1, 1) + between(0, 1)) : 1;
      if (form == Form::Cat) layer.sizes.push_back(std::min(length, left));
      left -= length;
      layer.parts.push_back(
          fitting_layer(slice_type(layer, layer.parts.size(), type), depth, true));
    }
  }

  /// It may not fit.
  Layer new_layer(const Type& type, int depth) {
    const Transform& transform = *rng_.weighted(weights_);
    Layer layer{
        .transform = &transform,
        .rank = between(transform.least_rank, transform.most_rank),
        .is_inverted = rng_.chance(weights::flows::kInverted),
        .is_cached = !transform.is_module && rng_.chance(weights::flows::kCached),
        .is_learned = transform.name == "affine" && rng_.chance(weights::flows::kLearnedAffine)};
    // As users have it, an affine transform is mostly elementwise.
    if (transform.least_rank == 0 && transform.form == Form::Plain &&
        rng_.chance(weights::flows::kElementwise))
      layer.rank = 0;
    if (layer.rank > type.rank()) return layer;
    if (transform.has_tensors()) layer.spread = between(0, type.rank());
    if (transform.form == Form::Reshape)
      layer.sizes = factors_of(element_count({type.shape.end() - layer.rank, type.shape.end()}));
    if (!transform.is_container()) return layer;
    if (depth >= kDeepestNesting) return {};
    add_parts(layer, type, depth + 1);
    return layer;
  }

  Flow flow_;
  Rng& rng_;
  std::vector<std::pair<const Transform*, double>> weights_;
};

}  // namespace

Flow generate(Rng& rng) {
  Editor editor({}, rng);
  editor.attempt(&Editor::draw_base);
  for (int64_t i = rng.between(1, 4); i > 0; --i) editor.attempt(&Editor::append_layer);
  editor.attempt(&Editor::draw_use);
  for (int i = rng.pick({0, 1, 1, 2, 3}); i > 0; --i) editor.attempt(&Editor::add_dress);
  editor.attempt(&Editor::draw_options);
  return editor.flow();
}

std::optional<Flow> mutate(const Flow& flow, Rng& rng) {
  Editor editor(flow, rng);
  for (int64_t i = rng.between(1, 2); i > 0; --i) {
    editor.attempt(rng.pick({&Editor::draw_base, &Editor::insert_layer, &Editor::insert_layer,
                             &Editor::remove_layer, &Editor::change_layer, &Editor::change_layer,
                             &Editor::draw_use, &Editor::add_dress, &Editor::draw_options}));
  }
  return editor.flow() == flow ? std::nullopt : std::optional(editor.flow());
}

std::optional<Flow> cross(const Flow& first, const Flow& second, Rng& rng) {
  for (int tries = 0; tries < kAttempts; ++tries) {
    Flow child = second;
    child.base = first.base;
    child.shape = first.shape;
    child.event_rank = first.event_rank;
    child.layers.erase(child.layers.begin(),
                       child.layers.begin() + rng.between(0, std::ssize(second.layers)));
    child.layers.insert(child.layers.begin(), first.layers.begin(),
                        first.layers.begin() + rng.between(0, std::ssize(first.layers)));
    if (child != first && child != second && is_valid(child)) return child;
  }
  return std::nullopt;
}

}  // namespace torchrift::flow
