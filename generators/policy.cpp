#include "generators/policy.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "program/weights.h"

namespace torchrift::generators {
namespace {

constexpr int64_t kMostInputElements = 600;
constexpr int64_t kMostListedValues = 12;

DType draw_dtype(Rng& rng) {
  if (rng.chance(weights::data::kRareDType))
    return rng.chance(0.5) ? DType::Complex64 : kRareDTypes.at(rng.below(kRareDTypes.size()));
  return rng.weighted<DType>({{DType::Float32, 10},
                              {DType::Float64, 1.5},
                              {DType::Float16, 1.5},
                              {DType::BFloat16, 1.5},
                              {DType::Int64, 3},
                              {DType::Int32, 1.5},
                              {DType::Int16, 0.5},
                              {DType::Int8, 1},
                              {DType::UInt8, 1},
                              {DType::Bool, 1.5}});
}

int64_t draw_size(Rng& rng) {
  // Kernels have a vector loop and a tail; widths are 8 to 64 elements.
  if (rng.chance(weights::data::kSizeNearVectorWidth))
    return rng.pick({8, 16, 16, 32, 64}) + rng.between(-1, 1);
  if (rng.chance(weights::data::kSizeZero)) return 0;
  return rng.pick({1, 2, 2, 3, 3, 4, 4, 5, 6});
}

double draw_extreme(Rng& rng, DType dtype) {
  const Limits limits = limits_of(dtype);
  // No float32 holds the odd ones.
  if (!is_float(dtype))
    return rng.pick({limits.lowest, limits.highest, 0x1p24 + 1, -0x1p31 - 1, 0x1p40 + 1});
  const double subnormal = 1 / limits.highest;
  return rng.pick(
      {limits.lowest, limits.highest, subnormal, -subnormal, -0.0, 1 / epsilon(dtype) + 1});
}

double draw_edge_value(Rng& rng, DType dtype, bool allows_non_finite) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (is_float(dtype)) {
    if (allows_non_finite && rng.chance(weights::data::kNonFiniteEdgeValue))
      return rng.pick({kInfinity, -kInfinity, std::nan("")});
    return rng.pick({0.0, 0.5, -0.5, 1.0, -1.0, 1.5, 2.5, -2.5, 20.0, -30.0, 100.0});
  }
  // Wider integers stay small: their overflow is undefined in the C++ that Inductor writes.
  const Limits limits = limits_of(std::min(dtype, DType::Int16));
  return rng.pick({0.0, 1.0, std::max(-1.0, limits.lowest), limits.lowest, limits.highest,
                   std::min(100.0, limits.highest)});
}

}  // namespace

Policy::Policy(Rng& rng)
    : wants_gradients(rng.chance(weights::programs::kWantsGradients)),
      allows_non_finite(rng.chance(weights::programs::kAllowsNonFinite)),
      computes_numbers(rng.chance(weights::programs::kComputesNumbers)),
      has_extremes(!wants_gradients && rng.chance(weights::programs::kHasExtremes)),
      prefers_whole_numbers_(rng.chance(weights::programs::kPrefersWholeNumbers)) {
  for (int64_t count = rng.between(1, 3); count > 0; --count) dtypes_.push_back(draw_dtype(rng));
  if (wants_gradients) dtypes_.push_back(DType::Float32);
  for (int64_t count = rng.between(2, 4); count > 0; --count) sizes_.push_back(draw_size(rng));
  categories_ = {{Category::Pointwise, 8}, {Category::Reduction, 3}, {Category::Matmul, 1},
                 {Category::Layer, 0.8},   {Category::View, 3},      {Category::Shape, 2},
                 {Category::Index, 1.2},   {Category::Scatter, 1.8}, {Category::Cast, 1},
                 {Category::Creation, 0.8}};
  for (auto& [category, weight] : categories_) weight *= rng.pick({0.1, 1.0, 1.0, 3.0});
}

void Policy::keep_plain() {
  wants_gradients = allows_non_finite = computes_numbers = has_extremes = false;
  dtypes_ = {DType::Float32, DType::Float32, DType::Float32, DType::Int64};
  for (int64_t& size : sizes_) size = std::clamp<int64_t>(size, 2, 7);
}

DType Policy::dtype(Rng& rng, Domain domain) const {
  DType dtype = rng.pick(dtypes_);
  while (!contains(domain, dtype)) dtype = draw_dtype(rng);
  return dtype;
}

Shape Policy::shape(Rng& rng, int64_t least_rank, int64_t greatest_rank) const {
  const auto rank = rng.weighted<int64_t>({{0, 0.5}, {1, 3}, {2, 5}, {3, 3}, {4, 1}});
  Shape shape(std::clamp(rank, least_rank, greatest_rank));
  for (int64_t& size : shape) size = rng.pick(sizes_);
  while (element_count(shape) > kMostInputElements)
    shape[rng.below(shape.size())] = rng.between(1, 3);
  return shape;
}

Shape Policy::ragged_shape(Rng& rng) const {
  Shape ragged = shape(rng, 0, 2);
  std::ranges::replace(ragged, 0, 1);
  const int64_t size = 8 * rng.between(1, 8) + rng.between(1, 7);
  while (element_count(ragged) * size > kMostInputElements)
    ragged[rng.below(ragged.size())] = rng.between(1, 3);
  // Most often last, where its elements are adjacent.
  ragged.insert(rng.chance(weights::data::kRaggedDimLast) ? ragged.end() : ragged.begin(), size);
  return ragged;
}

Shape Policy::large_shape(Rng& rng) const {
  const auto power = rng.weighted<int64_t>({{10, 2},
                                            {11, 2},
                                            {12, 4},
                                            {13, 3},
                                            {14, 2},
                                            {15, 3},
                                            {16, 2},
                                            {17, 1},
                                            {18, 0.5},
                                            {20, 0.3},
                                            {21, 0.1}});
  Shape shape{(int64_t{1} << power) + rng.pick<int64_t>({-1, 0, 1, 1, rng.between(2, 999)})};
  if (power < 18 && rng.chance(0.5))
    shape.insert(shape.begin() + rng.between(0, 1),
                 std::clamp<int64_t>(rng.pick(sizes_), 2, power < 14 ? 33 : 4));
  return shape;
}

Input Policy::input(Rng& rng, const Type& type) const {
  Input input{.type = type,
              .requires_grad = wants_gradients && type.dtype >= DType::Float16 &&
                               rng.chance(weights::data::kRequiresGrad)};
  const int64_t count = element_count(type.shape);
  const int64_t seed = rng.between(0, 99);
  if (count <= kMostListedValues &&
      rng.chance(allows_non_finite || has_extremes ? weights::data::kEdgeValuesIfNonFinite
                                                   : weights::data::kEdgeValues)) {
    input.fill = Fill::Values;
    for (int64_t i = 0; i < count; ++i)
      input.arguments.push_back(literal_for(
          type.dtype,
          has_extremes && !is_complex(type.dtype) && rng.chance(weights::data::kExtremeEdgeValue)
              ? draw_extreme(rng, type.dtype)
              : draw_edge_value(rng, type.dtype, allows_non_finite)));
  } else if (count <= 100 && rng.chance(weights::data::kArange)) {
    input.fill = Fill::Arange;
  } else if (is_complex(type.dtype) ||
             (is_float(type.dtype) &&
              !(prefers_whole_numbers_ && rng.chance(weights::data::kWholeNumbersIfPreferred)))) {
    input.fill = Fill::Normal;
    input.arguments = {seed};
  } else {
    const int64_t high =
        type.dtype == DType::Bool ? 2 : rng.pick({3, 5, 10, 10, count > kMostElements ? 2 : 100});
    const int64_t low =
        limits_of(type.dtype).lowest == 0 ? 0 : rng.pick<int64_t>({1 - high, 1 - high, 1});
    input.fill = Fill::Integers;
    input.arguments = {seed, low, high};
  }
  return input;
}

const Operator* draw_operator(Rng& rng, Form form,
                              const std::function<bool(const Operator&)>& filter) {
  std::vector<std::pair<const Operator*, double>> choices;
  for (const Operator& op : operators()) {
    if (op.weight > 0 && op.has(form) && filter(op)) choices.emplace_back(&op, op.weight);
  }
  return choices.empty() ? nullptr : rng.weighted(choices);
}

const Operator* draw_operator(Rng& rng, Form form, Category category) {
  static const auto kChoices = [] {
    std::map<std::pair<Form, Category>, std::vector<std::pair<const Operator*, double>>> choices;
    for (const Operator& op : operators()) {
      for (const Form own : {Form::Plain, Form::InPlace, Form::Out}) {
        if (op.weight > 0 && op.has(own)) choices[{own, op.category}].emplace_back(&op, op.weight);
      }
    }
    return choices;
  }();
  const auto choices = kChoices.find({form, category});
  return choices == kChoices.end() ? nullptr : rng.weighted(choices->second);
}

}  // namespace torchrift::generators
