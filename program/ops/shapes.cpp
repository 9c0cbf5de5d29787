#include <algorithm>

#include "program/ops/table.h"
#include "program/weights.h"

namespace torchrift::ops {
namespace {

/// Another shape with as many elements.
Argument draw_reshaped(Draft& draft) {
  Rng& rng = draft.rng;
  if (draft.type.rank() > 0 && rng.chance(weights::shapes::kReshapeKeepsOneSize)) {
    List shape{draft.size(rng.between(0, draft.type.rank() - 1)), -1};
    if (rng.chance(weights::shapes::kKeptSizeLast)) std::ranges::reverse(shape);
    return shape;
  }
  Shape shape;
  int64_t left = element_count(draft.type.shape);
  for (int64_t dims = rng.between(1, 3); dims > 1; --dims) {
    shape.push_back(draw_divisor(rng, left));
    left /= shape.back();
  }
  shape.push_back(rng.chance(weights::shapes::kLastSizeInferred) ? -1 : left);
  return shape;
}

Argument draw_expanded(Draft& draft) {
  List shape;
  if (draft.type.rank() == 0 || draft.rng.chance(weights::shapes::kExpandAddsDim))
    shape.emplace_back(draft.rng.between(1, 3));
  for (int64_t dim = 0; dim < draft.type.rank(); ++dim) {
    if (draft.type.shape[dim] == 1) {
      shape.emplace_back(draft.rng.between(1, 4));
    } else {
      shape.push_back(draft.rng.chance(weights::shapes::kExpandKeepsByMinusOne) ? -1
                                                                                : draft.size(dim));
    }
  }
  return shape;
}

Argument draw_basic_index(Draft& draft) {
  List index;
  for (int64_t dim = 0, used = draft.rng.between(1, draft.type.rank()); dim < used; ++dim) {
    const int64_t size = draft.type.shape[dim];
    if (draft.rng.chance(weights::indices::kNewAxis)) index.emplace_back(None{});
    if (size > 0 && draft.rng.chance(weights::indices::kIntegerOverSlice)) {
      index.emplace_back(draft.rng.between(-size, size - 1));
    } else {
      index.emplace_back(draw_slice(draft.rng, size));
    }
  }
  return index;
}

/// The subject and tensors like it, in any order. Unless stacked, they differ along `Draft::dim`.
Parameter tensors(bool stacked) {
  return drawn([=](Draft& draft) {
    draft.dim = draft.rng.between(0, draft.type.rank() - (stacked ? 0 : 1));
    List list{draft.subject};
    for (int64_t others = draft.rng.between(0, 2); others > 0; --others) {
      Shape shape = draft.type.shape;
      if (!stacked && draft.rng.chance(weights::shapes::kJoinedOfOtherLength))
        shape[draft.dim] = draft.rng.between(0, 4);
      const DType dtype = draft.rng.chance(weights::operands::kJoinedOfSameDType) ? draft.type.dtype
                                                                                  : DType::Float32;
      const ValueId other = draft.tensor(shape, dtype);
      list.insert(list.begin() + draft.rng.between(0, std::ssize(list)), other);
    }
    return list;
  });
}

/// One integer for each dimension.
Parameter per_dim(int64_t low, int64_t high) {
  return drawn([=](Draft& draft) {
    Shape values(std::max<int64_t>(draft.type.rank(), 1));
    for (int64_t& value : values) value = draft.rng.between(low, high);
    return values;
  });
}

void add_views(Table& op) {
  const Parameter order =
      drawn([](Draft& draft) { return draft.rng.permutation(draft.type.rank()); });
  const Parameter new_dim =
      drawn([](Draft& draft) { return draft.rng.between(-1, draft.type.rank()); });
  const Parameter factors =
      drawn([](Draft& draft) { return Shape{draw_divisor(draft.rng, draft.dim_size()), -1}; });
  const Parameter pieces_along = named("dim", dim());

  op.section(Category::View, Rounding::Never);
  op("getitem").subscript().rank(1).weight(6).args(drawn(draw_basic_index));
  op("select").rank(1).args(dim(), position());
  op("narrow").rank(1).args(dim(), position(), counted(size_within_dim()));
  op("view").weight(2).args(drawn(draw_reshaped));
  op("reshape").weight(2).args(drawn(draw_reshaped));
  op("flatten").args(maybe("start_dim", dim()), maybe("end_dim", dim()));
  op("unflatten").rank(1).args(dim(), factors);
  op("ravel").weight(0.3);
  op("t").rank(0, 2).in_place();
  op("transpose").rank(2).in_place().weight(2).args(dim(), other_dim());
  op("permute").rank(2).weight(2).args(order);
  op("movedim").rank(2).args(dim(), other_dim());
  op("squeeze").in_place().args(maybe("dim", either(0.7, dim(), dims()), 0.6));
  op("unsqueeze").in_place().args(new_dim);
  op("expand").args(drawn(draw_expanded));
  op("diagonal").rank(2).args(integer(-2, 2), dim(), other_dim());
  op("unfold").rank(1).args(dim(), size_within_dim(), integer(1, 5));
  op("unbind").rank(1).returns(3).args(dim());
  op("split").rank(1).returns(3).args(size_within_dim(), pieces_along);
  op("chunk").rank(1).returns(3).args(integer(1, 4), pieces_along);
  op("tensor_split").rank(1).returns(3).weight(0.5).args(integer(1, 4), pieces_along);
  op("split_with_sizes")
      .rank(1)
      .returns(2)
      .weight(0.6)
      .args(named("dim", dim()), named("split_sizes", drawn([](Draft& draft) {
                                         const int64_t first =
                                             draft.rng.between(0, draft.dim_size());
                                         return Shape{first, draft.dim_size() - first};
                                       })));
  op("expand_as").weight(0.4).args(partner());
  op("atleast_2d").function().weight(0.2);
  op("atleast_3d").function().weight(0.2);
  op("detach").in_place();
  op("requires_grad").floats().only_in_place().weight(0.2);
  op("contiguous").args(memory_format());
  op("size").weight(0).args(dim());

  op.section(Category::Shape, Rounding::Never);
  const auto copy = [&](const char* name) { return op(name).function().weight(0.15); };
  copy("alias_copy");
  copy("diagonal_copy").rank(2).args(integer(-2, 2), dim(), other_dim());
  copy("expand_copy").args(drawn(draw_expanded));
  copy("narrow_copy").rank(1).args(dim(), position(), size_within_dim());
  copy("permute_copy").rank(2).args(order);
  copy("squeeze_copy").args(maybe("dim", dim(), 0.6));
  copy("t_copy").rank(0, 2);
  copy("transpose_copy").rank(2).args(dim(), other_dim());
  copy("unbind_copy").rank(1).returns(2).args(dim());
  copy("unfold_copy").rank(1).args(dim(), size_within_dim(), integer(1, 5));
  copy("unsqueeze_copy").args(new_dim);
  copy("view_copy").args(drawn(draw_reshaped));
}

void add_rearrangements(Table& op) {
  const Parameter joined_dim = named("dim", chosen_dim());
  const Parameter diagonal = maybe("diagonal", integer(-2, 2), 0.6);
  const Parameter margins = drawn([](Draft& draft) {
    Shape widths(2 * draft.rng.between(1, std::min<int64_t>(draft.type.rank(), 2)));
    for (int64_t& width : widths) width = draft.rng.between(-1, 2);
    return widths;
  });

  op.section(Category::Shape, Rounding::Never);
  op("clone").weight(3).args(memory_format());
  op("cat").function().rank(1).out().weight(4).all_args(tensors(false), joined_dim);
  op("stack").function().out().weight(2).all_args(tensors(true), joined_dim);
  for (const char* name : {"hstack", "vstack", "dstack", "column_stack"})
    op(name).function().weight(0.2).all_args(tensors(true));
  op("block_diag").spelled("torch.block_diag(*{})").rank(0, 2).weight(0.3).all_args(tensors(true));
  op("fliplr").rank(2).weight(0.2);
  op("flipud").rank(1).weight(0.2);
  op("diagflat").rank(0, 2).weight(0.2).args(maybe("offset", integer(-2, 2)));
  op("combinations")
      .function()
      .rank(1, 1)
      .weight(0.2)
      .args(maybe("r", integer(1, 3)), flag("with_replacement"));
  op("constant_pad_nd")
      .function()
      .rank(1)
      .weight(0.5)
      .hazard(Hazard::Conversion)
      .args(margins, scalar());
  op("flip").args(dims());
  op("roll").args(counted(integer(-4, 4)), maybe("dims", dim(), 0.7));
  op("roll_over_two")
      .runs_as("roll")
      .spelled("torch.roll({})")
      .rank(2)
      .weight(0.3)
      .args(integers(2, -4, 4), list_of({dim(), other_dim()}));
  op("rot90").rank(2).weight(0.5).args(integer(-1, 3),
                                       maybe("dims", list_of({dim(), other_dim()})));
  op("repeat").args(per_dim(1, 3));
  op("tile").weight(0.5).args(per_dim(1, 2));
  op("repeat_interleave").args(counted(integer(1, 3)), maybe("dim", dim(), 0.7));
  op("tril").rank(2).all_forms().hazard(Hazard::BatchedOut).args(diagonal);
  op("triu").rank(2).all_forms().hazard(Hazard::BatchedOut).args(diagonal);
  op("diag").rank(1, 2).args(diagonal);
  op("diag_embed")
      .rank(1, 3)
      .weight(0.5)
      .args(maybe("offset", integer(-2, 2)), maybe("dim1", integer(0, 1)),
            maybe("dim2", integer(0, 1)));
  op("pad")
      .functional()
      .rank(1)
      .weight(3)
      .hazard(Hazard::Conversion)
      .args(drawn([=](Draft& draft) {
              const Argument sides = margins.draw(draft);
              draft.dim = std::ranges::count_if(*sides.as<List>(), [](const Argument& side) {
                return side.number().value_or(0) < 0;
              });
              return sides;
            }),
            maybe("mode", drawn([](Draft& draft) {
                    // Eager leaves elements unwritten when it wraps round a side that it crops.
                    return draft.rng.pick(
                        {"reflect", "replicate", draft.dim > 0 ? "reflect" : "circular"});
                  })),
            maybe("value", one_of({1.0, -2.0, 0.5})));
  op("pixel_shuffle").function().rank(3).weight(0.3).args(integer(1, 2));
  op("pixel_unshuffle").function().rank(3).weight(0.3).args(integer(1, 2));
}

}  // namespace

void add_shapes(Table& op) {
  add_views(op);
  add_rearrangements(op);
}

}  // namespace torchrift::ops
