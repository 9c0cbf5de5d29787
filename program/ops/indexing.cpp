#include <algorithm>

#include "program/ops/table.h"

namespace torchrift::ops {
namespace {

enum class Repeats : uint8_t { Allowed, Avoided };

/// Indices into `Draft::dim`, with the shape `shape`, along whose dimension `along` they vary.
ValueId draw_indices(Draft& draft, const Shape& shape, int64_t along, Repeats repeats) {
  const int64_t bound = std::max<int64_t>(draft.dim_size(), 1);
  if (repeats == Repeats::Allowed) return draft.indices(shape, 0, bound);
  const Shape order = draft.rng.permutation(bound);
  const int64_t inner = element_count(Shape(shape.begin() + along + 1, shape.end()));
  List values;
  for (int64_t i = 0; i < element_count(shape); ++i)
    values.emplace_back(order[(i / inner % shape[along] + i % inner) % bound]);
  return draft.constant(shape, DType::Int64, values);
}

/// The subject's shape with another size along `Draft::dim`. Later operands get the same.
const Shape& choose_selection(Draft& draft, Repeats repeats) {
  draft.shape = draft.type.shape;
  draft.shape[draft.dim] = draft.rng.between(
      1, repeats == Repeats::Allowed ? 5 : std::min<int64_t>(draft.dim_size(), 5));
  return draft.shape;
}

Parameter index_vector(Repeats repeats) {
  return drawn([=](Draft& draft) {
    return draw_indices(draft, {choose_selection(draft, repeats)[draft.dim]}, 0, repeats);
  });
}

Parameter index_tensor(Repeats repeats) {
  return drawn([=](Draft& draft) {
    return draw_indices(draft, choose_selection(draft, repeats), draft.dim, repeats);
  });
}

/// `[:, indices]`: whole dimensions, then an index vector.
Parameter advanced_index(Repeats repeats) {
  return drawn([=](Draft& draft) {
    draft.dim = draft.rng.between(0, draft.type.rank() - 1);
    List index(draft.dim, Slice{});
    index.push_back(index_vector(repeats).draw(draft));
    return index;
  });
}

/// Index vectors for several leading dimensions, with negative entries.
Argument draw_coordinates(Draft& draft) {
  const int64_t count = draft.rng.between(1, 4);
  const int64_t dims = draft.rng.between(1, draft.type.rank());
  List index;
  for (int64_t dim = 0; dim < dims; ++dim) {
    const int64_t size = std::max<int64_t>(draft.type.shape[dim], 1);
    index.emplace_back(draft.indices({count}, -size, size));
  }
  draft.shape.assign(draft.type.shape.begin() + dims - 1, draft.type.shape.end());
  draft.shape[0] = count;
  return index;
}

Argument draw_mask_index(Draft& draft) {
  draft.shape = {};
  return List{draft.tensor(draft.type.shape, DType::Bool)};
}

/// `[:, start:stop]`.
Argument draw_range_index(Draft& draft) {
  draft.dim = draft.rng.between(0, draft.type.rank() - 1);
  const int64_t length = draft.rng.between(1, draft.dim_size());
  const int64_t start = draft.rng.between(0, draft.dim_size() - length);
  draft.shape = draft.type.shape;
  draft.shape[draft.dim] = length;
  List index(draft.dim, Slice{});
  index.emplace_back(Slice{start, start + length});
  return index;
}

/// A tensor that fits the selection drawn before.
Parameter source() {
  return drawn([](Draft& draft) { return draft.tensor(draft.shape, draft.type.dtype); });
}

/// A tensor like the subject without `Draft::dim`, or with it cut to a part. Chooses that dim.
Parameter part(bool drops_dim) {
  return drawn([=](Draft& draft) {
    draft.dim = draft.rng.between(0, draft.type.rank() - 1);
    choose_selection(draft, Repeats::Avoided);
    if (drops_dim) draft.shape.erase(draft.shape.begin() + draft.dim);
    return draft.tensor(draft.shape, draft.type.dtype);
  });
}

void add_gathers(Table& op) {
  const Parameter flat_indices = drawn([](Draft& draft) {
    const int64_t count = std::max<int64_t>(element_count(draft.type.shape), 1);
    return draft.indices({draft.rng.between(1, 5)}, -count, count);
  });

  const Parameter boundaries = drawn([](Draft& draft) {
    List values;
    for (int64_t value = 0, count = draft.rng.between(1, 5); count > 0; --count) {
      value += draft.rng.between(0, 2);
      values.push_back(literal_for(draft.type.dtype, static_cast<double>(value)));
    }
    return draft.constant({std::ssize(values)}, draft.type.dtype, values);
  });

  op.section(Category::Index, Rounding::Never, {Hazard::IndexPastEmpty});
  op("index").subscript().rank(1).weight(3).args(
      either(0.5, advanced_index(Repeats::Allowed),
             either(0.85, drawn(draw_coordinates), drawn(draw_mask_index))));
  op("index_select").rank(1).out().weight(2).args(dim(), index_vector(Repeats::Allowed));
  op("gather").rank(1).out().weight(2).args(dim(), index_tensor(Repeats::Allowed));
  op("take").args(flat_indices);
  op("take_along_dim")
      .rank(1)
      .args(named("dim", dim()), named("indices", index_tensor(Repeats::Allowed)));
  op("embedding")
      .layer("Embedding", {"weight", ""}, "$0.0, $0.1")
      .function()
      .rank(2, 2)
      .args(index_vector(Repeats::Allowed), maybe("padding_idx", fixed(0)),
            flag("scale_grad_by_freq"));
  op("masked_select").open_size().weight(0.3).args(mask());
  op("nonzero").open_size().weight(0.3);
  op("argwhere").open_size().weight(0.1);
  op("nonzero_static")
      .rank(1)
      .weight(0.3)
      .args(named("size", integer(0, 5)), maybe("fill_value", integer(0, 3)));
  op("bincount")
      .open_size()
      .integral()
      .rank(1, 1)
      .weight(0.3)
      .args(maybe("minlength", integer(0, 9)));
  op("one_hot").functional().integral().weight(0.6).args(one_of({3, 10}));

  // These search for values, and take no indices.
  op.section(Category::Index, Rounding::Never);
  op("isin").function().numeric().weight(0.4).args(same_dtype_partner(), flag("invert"));
  op("bucketize")
      .function()
      .numeric()
      .weight(0.6)
      .needs_sorted(1)
      .args(boundaries, flag("right"), flag("out_int32"));
  op("searchsorted")
      .function()
      .numeric()
      .weight(0.6)
      .needs_sorted(0)
      .all_args(boundaries, subject(), flag("right"), maybe("side", one_of({"left", "right"})),
                flag("out_int32"));
}

void add_scatters(Table& op) {
  const Parameter source_or_scalar = either(0.6, source(), scalar());
  const Parameter part_length = drawn([](Draft& draft) { return draft.shape[draft.dim]; });
  const Parameter place =
      either(0.6, drawn(draw_range_index),
             either(0.6, advanced_index(Repeats::Avoided), drawn(draw_mask_index)));
  const Parameter main_diagonal = drawn([](Draft& draft) {
    return draft.tensor({std::ranges::min(draft.type.shape)}, draft.type.dtype);
  });
  const Parameter other_diagonal = operand([](Draft& draft, const Shape& shape) {
    return Shape{std::max<int64_t>(std::ranges::min(shape) - draft.rng.between(0, 1), 0)};
  });
  const Parameter every_other = operand([](Draft& draft, Shape shape) {
    draft.dim = draft.rng.between(0, draft.type.rank() - 1);
    shape[draft.dim] = (shape[draft.dim] + draft.rng.between(0, 1)) / 2;
    return shape;
  });
  const Parameter enough_values =
      drawn([](Draft& draft) { return draft.tensor(draft.type.shape, draft.type.dtype); });
  const Parameter exclude_self = maybe("include_self", one_of({false}));

  op.section(Category::Scatter, Rounding::Never, {Hazard::IndexPastEmpty});
  op("setitem")
      .subscript()
      .rank(1)
      .only_in_place()
      .weight(5)
      .hazard(Hazard::DuplicateIndices)
      .hazard(Hazard::Conversion)
      .args(place, source_or_scalar);
  op("scatter")
      .rank(1)
      .all_forms()
      .weight(2)
      .hazard(Hazard::DuplicateIndices)
      .hazard(Hazard::Conversion)
      .args(dim(), index_tensor(Repeats::Avoided), source_or_scalar);
  op("index_copy")
      .rank(1)
      .in_place()
      .hazard(Hazard::DuplicateIndices)
      .hazard(Hazard::Conversion)
      .args(dim(), index_vector(Repeats::Avoided), source());
  op("index_fill")
      .rank(1)
      .in_place()
      .hazard(Hazard::Conversion)
      .args(dim(), index_vector(Repeats::Allowed), scalar());
  op("masked_scatter").in_place().args(mask(), enough_values);
  op("select_scatter").rank(1).args(part(true), chosen_dim(), position());
  op("slice_scatter").rank(1).args(part(false), chosen_dim(), one_of({0}), part_length);
  op("strided_slice_scatter")
      .runs_as("slice_scatter")
      .spelled("torch.slice_scatter({})")
      .rank(1)
      .weight(0.6)
      .args(every_other, chosen_dim(), one_of({1, None{}}), fixed(None{}), fixed(2));
  op("diagonal_scatter").rank(2, 2).args(main_diagonal);
  op("offset_diagonal_scatter")
      .runs_as("diagonal_scatter")
      .spelled("torch.diagonal_scatter({})")
      .rank(2, 2)
      .weight(0.6)
      .args(other_diagonal, one_of({1, -1}), dim(), other_dim());
  op("fill_diagonal").rank(2, 2).only_in_place().hazard(Hazard::Conversion).args(scalar());

  op.section(Category::Scatter, Rounding::Relative, {Hazard::IndexPastEmpty});
  op("index_put")
      .rank(1)
      .in_place()
      .hazard(Hazard::DuplicateIndices)
      .hazard(Hazard::Conversion)
      .args(drawn(draw_coordinates), source(), maybe("accumulate", one_of({true}), 0.8));
  op("put").in_place().weight(0.4).args(
      drawn([](Draft& draft) {
        draft.shape = {draft.rng.between(1, 4)};
        return draft.indices(draft.shape, 0, std::max<int64_t>(element_count(draft.type.shape), 1));
      }),
      source(), one_of({true}));
  op("index_add")
      .rank(1)
      .in_place()
      .args(dim(), index_vector(Repeats::Allowed), source(), maybe("alpha", one_of({2, -1, 0})));
  op("index_reduce")
      .floats()
      .rank(1)
      .in_place()
      .weight(0.5)
      .args(dim(), index_vector(Repeats::Allowed), source(),
            one_of({"prod", "mean", "amax", "amin"}), exclude_self);
  op("scatter_by")
      .runs_as("scatter")
      .spelled("torch.scatter({})")
      .numeric()
      .rank(1)
      .weight(0.4)
      .args(dim(), index_tensor(Repeats::Allowed), one_of({2, 3}),
            named("reduce", one_of({"add", "multiply"})));
  op("scatter_add").rank(1).in_place().args(dim(), index_tensor(Repeats::Allowed), source());
  op("scatter_reduce")
      .rank(1)
      .in_place()
      .args(dim(), index_tensor(Repeats::Allowed), source(),
            one_of({"sum", "prod", "mean", "amax", "amin"}), exclude_self);
}

}  // namespace

void add_indexing(Table& op) {
  add_gathers(op);
  add_scatters(op);
}

}  // namespace torchrift::ops
