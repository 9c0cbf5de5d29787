// Operators that libraries call more often than models do, and rarer overloads of common ones.

#include <fmt/format.h>

#include <algorithm>

#include "program/ops/table.h"

namespace torchrift::ops {
namespace {

/// Sizes and then strides that stay within the subject's elements, if it has enough.
Parameter window_sizes() {
  return drawn([](Draft& draft) {
    const int64_t count = element_count(draft.type.shape);
    draft.shape = {draft.rng.between(1, std::min<int64_t>(count / 2, 4)), draft.rng.between(1, 2)};
    return draft.shape;
  });
}

Parameter pair() { return list_of({subject(), alike()}); }

void add_strided(Table& op) {
  const Parameter offset = maybe("storage_offset", integer(0, 2));
  op.section(Category::View, Rounding::Never, {Hazard::Layout});
  op("as_strided").rank(1).args(window_sizes(), integers(2, 0, 3), offset);
  op.section(Category::Shape, Rounding::Never, {Hazard::Layout});
  op("as_strided_copy")
      .function()
      .rank(1)
      .weight(0.2)
      .args(window_sizes(), integers(2, 0, 3), offset);
  op("as_strided_scatter")
      .rank(1)
      .weight(0.3)
      .args(operand([](Draft&, const Shape&) { return Shape{2}; }), fixed(Shape{2}),
            integers(1, 1, 3), offset);
}

void add_lists(Table& op) {
  const auto each = [&](const char* name) { return op(name).function().returns(2).weight(0.1); };
  const Parameter scalars = list_of({one_of({2, -1}), one_of({3, 0})});
  const Parameter others = either(0.5, list_of({alike(), alike()}), either(0.5, scalars, scalar()));
  op.section(Category::Shape, Rounding::Approximate);
  for (const char* name : {"_foreach_abs", "_foreach_neg", "_foreach_sign", "_foreach_sqrt",
                           "_foreach_rsqrt", "_foreach_reciprocal"})
    each(name).floats().all_args(pair());
  for (const char* name : {"_foreach_mul", "_foreach_div", "_foreach_maximum", "_foreach_minimum",
                           "_foreach_clamp_min", "_foreach_clamp_max"})
    each(name).floats().all_args(pair(), others);
  for (const char* name : {"_foreach_add", "_foreach_sub"})
    each(name).numeric().all_args(pair(), others, maybe("alpha", one_of({2, -1})));
  for (const char* name : {"_foreach_addcmul", "_foreach_addcdiv"})
    each(name).floats().all_args(pair(), pair(), list_of({alike(), alike()}),
                                 either(0.5, scalars, one_of({0.5, -2})));
  each("_foreach_lerp")
      .floats()
      .all_args(pair(), list_of({alike(), alike()}), one_of({0.25, 0.75}));
  each("_foreach_norm").floats().all_args(pair(), integer(1, 2));
  each("_foreach_pow").floats().all_args(pair(), one_of({2, 0.5, -1}));
  op("gradient")
      .function()
      .floats()
      .rank(1)
      .returns(1)
      .weight(0.3)
      .args(named("dim", dim()), maybe("spacing", one_of({2.0, 0.5})),
            maybe("edge_order", fixed(2)));

  op.section(Category::Shape, Rounding::Never);
  each("split_with_sizes_copy").rank(1).args(drawn([](Draft& draft) {
    return Shape{1, draft.type.shape[0] - 1};
  }));
  op("flatten_dense_tensors").direct().weight(0.1).all_args(pair());
  op("pad_sequence")
      .direct()
      .rank(1)
      .weight(0.3)
      .hazard(Hazard::Conversion)
      .all_args(list_of({subject(), operand([](Draft& draft, Shape shape) {
                           shape[0] = draft.rng.between(1, 4);
                           return shape;
                         })}),
                truth(), one_of({0.0, 2.0}), one_of({"left", "right"}));
  op("lift_fresh_copy").direct().weight(0.05);

  op.section(Category::View, Rounding::Never);
  each("broadcast_tensors")
      .spelled("torch.broadcast_tensors(*{})")
      .all_args(list_of({subject(), partner()}));
  each("meshgrid").rank(1, 1).all_args(pair(), named("indexing", one_of({"ij", "xy"})));
  op("alias").direct().weight(0.1);
  op("atleast_1d").function().weight(0.1);
  op("numel").weight(0);
}

void add_overloads(Table& op) {
  const auto overload = [&](const char* name, const std::string& of) {
    return op(name).runs_as(of).spelled("torch." + of + "({})").numeric().weight(0.3);
  };
  const Parameter small = one_of({0, 1, 2, 3});
  op.section(Category::Pointwise, Rounding::Never);
  overload("clamp_between", "clamp").args(partner(), partner());
  overload("where_scalars", "where").all_args(mask(), small, one_of({-1, 0.5}));
  overload("isin_scalar", "isin").args(small, flag("invert"));
  op.section(Category::Pointwise, Rounding::Approximate);
  overload("round_decimals", "round").floats().args(named("decimals", integer(-1, 2)));
  overload("pow_of_scalar", "pow").floats().all_args(one_of({2, 0.5, 1, 10}), subject());
  overload("remainder_of_scalar", "remainder").floats().all_args(one_of({7, -2.5}), subject());
  op("true_divide").weight(0.1).args(partner_or_scalar());
  op.section(Category::Reduction, Rounding::Never);
  for (const auto& [name, of] : {std::pair{"max_of_all", "max"}, {"min_of_all", "min"}})
    overload(name, of).weight(0.6);
  overload("scalar_isin", "isin").all_args(small, subject(), flag("invert"));
  op("msort").rank(1).weight(0.1).hazard(Hazard::Ties);
  op("histc").floats().weight(0.2).args(integer(1, 5), one_of({-2, 0}), one_of({2, 5}));
  op("histogram")
      .floats()
      .returns(2)
      .weight(0.1)
      .args(integer(1, 5), named("range", fixed(List{-2.0, 6.0})));
  op.section(Category::Reduction, Rounding::Relative);
  op("sum_to_size").weight(0.3).args(drawn([](Draft& draft) {
    return draw_broadcast_source(draft.rng, draft.type.shape);
  }));
}

/// A window with gaps could step over a single element, and hold only padding.
Parameter gaps(int64_t dims) {
  return drawn([=](Draft& draft) {
    Shape dilation(draft.type.shape.end() - dims, draft.type.shape.end());
    for (int64_t& size : dilation) size = size > 1 ? draft.rng.between(1, 2) : 1;
    return dilation;
  });
}

void add_images(Table& op) {
  const auto image = [&](const std::string& name, int64_t dims) {
    return op(name.c_str()).direct().floats().rank(dims + 2, dims + 2).weight(0.15);
  };
  const Parameter grouped_weights = operand([](Draft& draft, const Shape& input) {
    draft.dim = input[1] % 2 == 0 ? draft.rng.pick<int64_t>({1, 2, input[1]}) : input[1];
    draft.dim = std::max<int64_t>(draft.dim, 1);
    draft.shape = {draft.dim * draft.rng.between(1, 2)};
    return Shape{draft.shape[0], input[1] / draft.dim, draft.rng.between(1, 3),
                 draft.rng.between(1, 3)};
  });
  const Parameter grid = operand([](Draft& draft, const Shape& input) {
    return Shape{input[0], draft.rng.between(1, 3), draft.rng.between(1, 4), 2};
  });
  const Parameter per_channel = operand([](Draft&, const Shape& shape) { return Shape{shape[1]}; });
  const Parameter none = fixed(None{});

  op.section(Category::Layer, Rounding::Never);
  for (const int64_t dims : {1, 2, 3}) {
    image(fmt::format("reflection_pad{}d", dims), dims).args(integers(2 * dims, 0, 1));
    image(fmt::format("replication_pad{}d", dims), dims).args(integers(2 * dims, 0, 2));
    image(fmt::format("max_pool{}d_with_indices", dims), dims)
        .returns(2)
        .hazard(Hazard::Ties)
        .args(integers(dims, 1, 3), integers(dims, 1, 2), maybe("padding", integers(dims, 0, 1)),
              maybe("dilation", gaps(dims)), flag("ceil_mode"));
  }
  op.section(Category::Layer, Rounding::Relative);
  image("convolution", 2)
      .weight(1)
      .args(grouped_weights, either(0.5, chosen_operand(), none), integers(2, 1, 2),
            integers(2, 0, 1), integers(2, 1, 2), fixed(false), fixed(Shape{0, 0}), chosen_dim());
  image("col2im", 1)
      .args(drawn([](Draft& draft) { return Shape{draft.type.shape[2] + 1, 1}; }),
            fixed(Shape{2, 1}), fixed(Shape{1, 1}), fixed(Shape{0, 0}), fixed(Shape{1, 1}));
  op.section(Category::Layer, Rounding::Approximate, {Hazard::NonFinite});
  for (const char* name : {"grid_sampler", "grid_sampler_2d"})
    image(name, 2).weight(0.3).args(grid, integer(0, 2), integer(0, 2), truth());
  image("affine_grid_generator", 1)
      .all_args(operand([](Draft&, const Shape&) { return Shape{2, 2, 3}; }),
                list_of({fixed(2), fixed(1), integer(2, 4), integer(2, 5)}), truth());
  image("native_batch_norm", 1)
      .returns(3)
      .hazard(Hazard::InstanceOfOne)
      .hazard(Hazard::Channels)
      .args(per_channel, per_channel, none, none, fixed(true), fixed(0.1), fixed(0.25));
}

void add_rare_losses(Table& op) {
  const auto loss = [&](const char* name) { return op(name).direct().floats().weight(0.1); };
  const auto listed = [](const List& choices, bool is_per_row) {
    return drawn([=](Draft& draft) {
      const Shape shape = is_per_row ? Shape{draft.type.shape[0]} : draft.type.shape;
      List values(std::min<int64_t>(element_count(shape), 64));
      for (Argument& value : values) value = draft.rng.pick(choices);
      const bool fits = std::ssize(values) == element_count(shape);
      return draft.constant(fits ? shape : Shape{64}, draft.type.dtype, values);
    });
  };
  const Parameter reduction = integer(0, 2);
  const Parameter chances = listed({0.125, 0.5, 0.75}, false);
  const Parameter classes = drawn([](Draft& draft) {
    Shape shape = draft.type.shape;
    shape.erase(shape.begin() + 1);
    return draft.indices(shape, 0, std::max<int64_t>(draft.type.shape[1], 1));
  });
  const Parameter labels = drawn([](Draft& draft) {
    return draft.indices(draft.type.shape, -1, std::max<int64_t>(draft.type.shape[1], 1));
  });
  const Parameter class_weights = either(
      0.5, fixed(None{}), operand([](Draft&, const Shape& shape) { return Shape{shape[1]}; }));

  op.section(Category::Reduction, Rounding::Approximate);
  loss("binary_cross_entropy")
      .all_args(chances, chances, either(0.5, fixed(None{}), subject()), reduction);
  loss("binary_cross_entropy_backward")
      .args(chances, chances, fixed(None{}), fixed(0))
      .trusts([](const Operands& given) {
        return given.at(0).shape == given.at(1).shape && given.at(1).shape == given.at(2).shape;
      });
  loss("cosine_embedding_loss")
      .rank(2, 2)
      .args(alike(), listed({1.0, -1.0}, true), one_of({0.0, 0.5}), reduction);
  loss("multilabel_margin_loss").rank(2, 2).trusts(has_a_batch).args(labels, reduction);
  loss("multilabel_margin_loss_forward")
      .rank(2, 2)
      .trusts(has_a_batch)
      .returns(1)
      .args(labels, reduction);
  loss("nll_loss_forward")
      .rank(2, 2)
      .returns(1)
      .args(classes, class_weights, reduction, integer(-1, 1));
  loss("nll_loss_nd").rank(2, 4).args(classes, class_weights, reduction, integer(-1, 1));
  loss("nll_loss2d").rank(4, 4).args(classes, class_weights, reduction, integer(-1, 1));
  loss("nll_loss2d_forward")
      .rank(4, 4)
      .returns(1)
      .args(classes, class_weights, reduction, integer(-1, 1));
  loss("poisson_nll_loss").args(alike(), fixed(true), truth(), fixed(0.25), reduction);
  loss("log_sigmoid_forward").returns(1);
}

}  // namespace

void add_low_level(Table& op) {
  add_strided(op);
  add_lists(op);
  add_overloads(op);
  add_images(op);
  add_rare_losses(op);
}

}  // namespace torchrift::ops
