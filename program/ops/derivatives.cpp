// The operators of backward passes, called directly. The subject is the forward pass's input, or
// else the incoming gradient.

#include "program/ops/table.h"

namespace torchrift::ops {
namespace {

Entry derivative(Table& op, const char* name) { return op(name).direct().floats().weight(0.08); }

void add_of_activations(Table& op) {
  const auto of = [&](const char* name, const auto&... more) {
    derivative(op, name).all_args(alike(), subject(), more...);
  };
  const Parameter kept =
      drawn([](Draft& draft) { return draft.tensor(draft.type.shape, DType::Bool); });
  const Parameter elementwise = fixed(0);
  op.section(Category::Pointwise, Rounding::Approximate);
  for (const char* name :
       {"hardsigmoid_backward", "hardswish_backward", "infinitely_differentiable_gelu_backward",
        "mish_backward", "sigmoid_backward", "silu_backward", "tanh_backward"})
    of(name);
  of("gelu_backward", maybe("approximate", fixed("tanh")));
  of("hardtanh_backward", one_of({-1, 0.0}), one_of({1, 2.5}));
  of("leaky_relu_backward", one_of({0.5, 2}), truth());
  of("logit_backward", one_of({None{}, 0.25}));
  of("softplus_backward", one_of({1, 0.5}), one_of({1, 20}));
  of("threshold_backward", one_of({0, 1.0}));
  derivative(op, "elu_backward")
      .args(one_of({1, 0.5}), one_of({1, 2}), one_of({1, 0.5}), truth(), alike());
  derivative(op, "native_dropout_backward").args(kept, one_of({2.0, 0.0}));
  derivative(op, "fake_quantize_per_tensor_affine_cachemask_backward").args(kept);
  derivative(op, "fake_quantize_per_channel_affine_cachemask_backward").args(kept);

  op.section(Category::Reduction, Rounding::Approximate);
  of("mse_loss_backward", alike(), elementwise);
  of("soft_margin_loss_backward", alike(), elementwise);
  of("huber_loss_backward", alike(), elementwise, one_of({0.5, 2.0}));
  of("smooth_l1_loss_backward", alike(), elementwise, one_of({0.5, 2.0}));
}

/// The subject's shape with another size along `Draft::dim`, from its own to three more.
Parameter wider_shape() {
  return drawn([](Draft& draft) {
    draft.dim = draft.rng.between(0, draft.type.rank() - 1);
    draft.shape = draft.type.shape;
    draft.shape[draft.dim] += draft.rng.between(0, 3);
    return draft.shape;
  });
}

void add_of_selections(Table& op) {
  const Parameter positions = drawn([](Draft& draft) {
    return draft.indices({draft.dim_size()}, 0, std::max<int64_t>(draft.shape[draft.dim], 1));
  });
  const auto shape_with = [](const Shape& more) {
    return drawn([=](Draft& draft) {
      Shape shape = draft.type.shape;
      shape.insert(shape.begin(), more.begin(), more.end());
      return shape;
    });
  };
  const Parameter square = drawn([](Draft& draft) { return Shape(2, draft.type.shape[0] + 1); });

  op.section(Category::Scatter, Rounding::Relative);
  derivative(op, "select_backward").args(shape_with({3}), fixed(0), integer(-3, 2));
  derivative(op, "slice_backward")
      .rank(1)
      .args(wider_shape(), chosen_dim(), drawn([](Draft& draft) { return -draft.dim_size(); }),
            fixed(1000), fixed(1));
  derivative(op, "diagonal_backward").rank(1, 1).args(square, one_of({-1, 1}), fixed(0), fixed(1));
  derivative(op, "trace_backward").rank(0, 0).args(one_of({Shape{2, 2}, Shape{3, 3}}));
  derivative(op, "index_select_backward").rank(1).args(wider_shape(), chosen_dim(), positions);
}

}  // namespace

void add_derivatives(Table& op) {
  add_of_activations(op);
  add_of_selections(op);
}

}  // namespace torchrift::ops
