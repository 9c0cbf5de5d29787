#include "program/ops/parameters.h"

#include <algorithm>

#include "program/memory_formats.h"
#include "program/weights.h"

namespace torchrift::ops {
namespace {

int64_t spell_dim(Draft& draft, int64_t dim) {
  return draft.rng.chance(weights::parameters::kDimFromEnd)
             ? dim - std::max<int64_t>(draft.type.rank(), 1)
             : dim;
}

Argument draw_scalar(Rng& rng, DType dtype) {
  if (dtype == DType::Bool && rng.chance(weights::scalars::kBoolForBoolTensor))
    return rng.chance(weights::scalars::kTrue);
  if (dtype >= DType::BFloat16 && rng.chance(weights::scalars::kExtreme))
    return rng.pick({1e-30, -1e-12, 1e12, -1e30, -0.0});
  // 0 and 1 are frequent: compilers have rewrites for identities.
  if (rng.chance(is_float(dtype) ? weights::scalars::kFloatForFloatTensor
                                 : weights::scalars::kFloatForOtherTensor))
    return rng.pick({0.0, 1.0, -1.0, 0.5, 2.0, -0.5, 1.5, 0.25, -2.5, 0.1, 3.0});
  const int value = rng.pick({0, 1, 1, 2, 2, 3, -1, -2, -3, 5, 7, 100});
  return limits_of(dtype).lowest == 0 ? std::abs(value) : value;
}

}  // namespace

Parameter named(std::string keyword, Parameter parameter) {
  return maybe(std::move(keyword), std::move(parameter), 1);
}

Parameter maybe(std::string keyword, Parameter parameter, double chance) {
  return {std::move(parameter.draw), std::move(keyword), chance};
}

Parameter flag(std::string keyword) { return maybe(std::move(keyword), one_of({true})); }

Parameter one_of(List choices) {
  return drawn([choices = std::move(choices)](Draft& draft) { return draft.rng.pick(choices); });
}

Parameter integer(int64_t low, int64_t high) {
  return drawn([=](Draft& draft) { return draft.rng.between(low, high); });
}

Parameter any_dtype() {
  return either(weights::data::kRareDType, one_of(List(kRareDTypes.begin(), kRareDTypes.end())),
                one_of(List(kCommonDTypes.begin(), kCommonDTypes.end())));
}

Parameter wide_dtype() {
  return maybe("dtype", one_of({DType::Float32, DType::Float64}),
               weights::parameters::kRareKeyword);
}

Parameter memory_format() {
  return maybe("memory_format", drawn([](Draft& draft) {
                 const bool has_channels =
                     draft.type.rank() >= 4 &&
                     draft.rng.chance(weights::parameters::kChannelsLastOverContiguous);
                 return std::string(kMemoryFormats.at(has_channels ? draft.type.rank() - 2 : 0));
               }),
               weights::parameters::kRareKeyword);
}

Parameter subject() {
  return drawn([](Draft& draft) { return draft.subject; });
}

Parameter subject_holding(List specials) {
  constexpr int64_t kMostListed = 256;
  specials.insert(specials.end(), {1.5, -2.0, 0.0, 3.0});
  return drawn([specials = std::move(specials)](Draft& draft) {
    const Type& type = draft.type;
    if (element_count(type.shape) > kMostListed ||
        !draft.rng.chance(weights::parameters::kSpecialValues))
      return draft.subject;
    List values(element_count(type.shape));
    for (Argument& value : values) value = draft.rng.pick(specials);
    const bool has_infinities = is_float(type.dtype) && !is_float8(type.dtype);
    return draft.constant(type.shape, has_infinities ? type.dtype : DType::Float32, values);
  });
}

Parameter scalar() {
  return drawn([](Draft& draft) {
    if (draft.type.rank() > 0 && draft.rng.chance(weights::scalars::kSizeOfSubject))
      return draft.size(draft.rng.between(0, draft.type.rank() - 1));
    return draft.number(draw_scalar(draft.rng, draft.type.dtype));
  });
}

Parameter partner(Domain domain) {
  return drawn([=](Draft& draft) {
    return draft.partner(domain, draft.rng.chance(weights::operands::kPartnerOfSameDType));
  });
}

Parameter same_dtype_partner() {
  return drawn([](Draft& draft) { return draft.partner(Domain::Any, true); });
}

Parameter partner_or_scalar(Domain domain) {
  return either(weights::operands::kPartnerOverScalar, partner(domain), scalar());
}

Parameter mask() {
  return drawn([](Draft& draft) {
    return draft.tensor(draw_broadcast_source(draft.rng, draft.type.shape), DType::Bool);
  });
}

Parameter dim() {
  return drawn([](Draft& draft) {
    draft.dim = draft.rng.between(0, draft.type.rank() - 1);
    return spell_dim(draft, draft.dim);
  });
}

Parameter chosen_dim() {
  return drawn([](Draft& draft) { return draft.dim; });
}

Parameter other_dim() {
  return drawn([](Draft& draft) {
    const int64_t rank = std::max<int64_t>(draft.type.rank(), 1);
    return spell_dim(draft, (draft.dim + draft.rng.between(1, rank - 1)) % rank);
  });
}

Parameter dims() {
  return drawn([](Draft& draft) {
    Shape chosen = draft.rng.permutation(std::max<int64_t>(draft.type.rank(), 1));
    chosen.resize(draft.rng.between(1, std::ssize(chosen)));
    for (int64_t& dim : chosen) dim = spell_dim(draft, dim);
    return chosen;
  });
}

Parameter size_within_dim() {
  return drawn([](Draft& draft) {
    return draft.rng.between(1, draft.rng.chance(weights::parameters::kSmallSizeWithinDim)
                                    ? std::min<int64_t>(draft.dim_size(), 3)
                                    : draft.dim_size());
  });
}

Parameter position() {
  return drawn([](Draft& draft) {
    return draft.count(draft.rng.between(-draft.dim_size(), draft.dim_size() - 1));
  });
}

Parameter counted(const Parameter& integer) {
  return drawn(
      [=](Draft& draft) { return draft.count(std::get<int64_t>(integer.draw(draft).content)); });
}

Parameter own_shape() {
  return drawn([](Draft& draft) {
    List shape;
    for (int64_t dim = 0; dim < draft.type.rank(); ++dim) shape.push_back(draft.size(dim));
    return shape;
  });
}

Parameter truth() { return one_of({false, true}); }

Parameter fixed(const Argument& literal) { return one_of(List(1, literal)); }

Parameter list_of(const std::vector<Parameter>& items) {
  return drawn([=](Draft& draft) {
    List list;
    for (const Parameter& item : items) list.push_back(item.draw(draft));
    return list;
  });
}

Parameter either(double chance, const Parameter& first, const Parameter& second) {
  return drawn(
      [=](Draft& draft) { return (draft.rng.chance(chance) ? first : second).draw(draft); });
}

Parameter alike() {
  return operand([](Draft&, const Shape& shape) { return shape; });
}

Parameter chosen_operand() {
  return operand([](Draft& draft, const Shape&) { return draft.shape; });
}

Parameter weights(int64_t dims) {
  return operand([=](Draft& draft, const Shape& input) {
    draft.shape = {draft.rng.between(1, 4)};
    Shape shape{draft.shape[0], input.end()[-dims - 1]};
    for (int64_t i = 0; i < dims; ++i) shape.push_back(draft.rng.between(1, 3));
    return shape;
  });
}

Parameter integers(int64_t count, int64_t low, int64_t high) {
  return drawn([=](Draft& draft) {
    Shape values(count);
    for (int64_t& value : values) value = draft.rng.between(low, high);
    return values;
  });
}

Parameter extent(int64_t dims, int64_t low, int64_t high) {
  return either(weights::parameters::kEvenWindow, integer(low, high), integers(dims, low, high));
}

int64_t draw_width(Draft& draft) { return draft.rng.pick({1, 1, 2, 3, 4, 8, 17}); }

int64_t draw_divisor(Rng& rng, int64_t size) {
  Shape divisors{1};
  for (int64_t divisor = 2; divisor <= size; ++divisor) {
    if (size % divisor == 0) divisors.push_back(divisor);
  }
  return rng.pick(divisors);
}

Slice draw_slice(Rng& rng, int64_t size) {
  Slice slice;
  if (rng.chance(weights::indices::kSliceStart)) slice.start = rng.between(0, size / 2);
  if (rng.chance(weights::indices::kSliceStop))
    slice.stop = rng.between(slice.start.value_or(0) + 1, size);
  if (rng.chance(weights::indices::kSliceStep)) slice.step = rng.between(2, 3);
  for (auto* bound : {&slice.start, &slice.stop}) {
    // Negative, and past either end, which Python clamps.
    if (rng.chance(weights::indices::kWildSliceBound)) *bound = rng.between(-size - 2, size + 2);
  }
  return slice;
}

Shape draw_broadcast_source(Rng& rng, Shape shape) {
  if (rng.chance(weights::shapes::kNoBroadcast)) return shape;
  for (int64_t& size : shape) {
    if (rng.chance(weights::shapes::kBroadcastDim)) size = 1;
  }
  if (rng.chance(weights::shapes::kBroadcastDropsLeadingDims))
    shape.erase(shape.begin(), shape.begin() + rng.between(0, std::ssize(shape)));
  return shape;
}

}  // namespace torchrift::ops
