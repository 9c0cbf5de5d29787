#include "program/ops/table.h"

namespace torchrift::ops {
namespace {

Parameter large_eps() { return maybe("eps", fixed(0.25), weights::parameters::kRareKeyword); }

void add_networks(Table& op) {
  const Parameter bias = maybe("bias", chosen_operand(), 0.5);
  const Parameter stride = maybe("stride", integer(1, 3));
  const Parameter padding = maybe("padding", integer(0, 1));
  const Parameter dilation = maybe("dilation", integer(1, 2), 0.2);
  const Parameter kernel = integer(1, 3);
  const Parameter kernels = extent(2, 1, 3);
  const Parameter strides = maybe("stride", extent(2, 1, 3));
  const Parameter paddings = maybe("padding", extent(2, 0, 1));
  const Parameter dilations = maybe("dilation", extent(2, 1, 2), 0.2);
  const auto or_by_name = [](const Parameter& numbers) {
    return maybe("padding", either(0.8, numbers, one_of({"same", "same", "valid"})));
  };
  const Parameter ceil_mode = flag("ceil_mode");
  const Parameter exclude_padding = maybe("count_include_pad", one_of({false}));
  const Parameter none = one_of({None{}});
  const Parameter trailing_shape = drawn([](Draft& draft) {
    draft.shape.assign(draft.type.shape.begin() + draft.rng.between(0, draft.type.rank() - 1),
                       draft.type.shape.end());
    return draft.shape;
  });

  op.section(Category::Layer, Rounding::Relative);
  op("linear")
      .layer("Linear", {"", "weight"}, "$1.1, $1.0")
      .functional()
      .floats()
      .rank(1)
      .weight(2)
      .args(weights(0), bias);
  op("conv1d")
      .layer("Conv1d", {"", "weight"}, "$1.1, $1.0, $1.2")
      .function()
      .floats()
      .rank(2, 3)
      .args(weights(1), bias, stride, or_by_name(padding), dilation);
  op("conv2d")
      .layer("Conv2d", {"", "weight"}, "$1.1, $1.0, ($1.2, $1.3)")
      .function()
      .floats()
      .rank(3, 4)
      .args(weights(2), bias, strides, or_by_name(paddings), dilations);
  op("avg_pool1d")
      .layer("AvgPool1d", {"", "kernel_size"})
      .functional()
      .floats()
      .rank(2, 3)
      .args(kernel, stride, padding, ceil_mode, exclude_padding);
  op("avg_pool2d")
      .layer("AvgPool2d", {"", "kernel_size"})
      .functional()
      .floats()
      .rank(3, 4)
      .args(kernels, strides, paddings, ceil_mode, exclude_padding,
            maybe("divisor_override", integer(2, 5), weights::parameters::kRareKeyword));
  op("adaptive_avg_pool1d")
      .layer("AdaptiveAvgPool1d", {"", "output_size"})
      .functional()
      .floats()
      .rank(2, 3)
      .args(integer(1, 5));
  op("adaptive_avg_pool2d")
      .layer("AdaptiveAvgPool2d", {"", "output_size"})
      .functional()
      .floats()
      .rank(3, 4)
      .args(extent(2, 1, 5));
  op("max_pool1d")
      .layer("MaxPool1d", {"", "kernel_size"})
      .functional()
      .floats()
      .rank(2, 3)
      .exact()
      .hazard(Hazard::Ties)
      .args(kernel, stride, padding, dilation, ceil_mode);
  op("max_pool2d")
      .layer("MaxPool2d", {"", "kernel_size"})
      .functional()
      .floats()
      .rank(3, 4)
      .exact()
      .hazard(Hazard::Ties)
      .args(kernels, strides, paddings, dilations, ceil_mode);

  op.section(Category::Layer, Rounding::Approximate);
  op("layer_norm")
      .layer("LayerNorm", {"", "normalized_shape"})
      .functional()
      .floats()
      .rank(1)
      .args(trailing_shape, maybe("weight", chosen_operand()), bias, large_eps());
  op("native_layer_norm")
      .function()
      .floats()
      .rank(1)
      .returns(3)
      .weight(0.3)
      .args(trailing_shape, either(0.5, chosen_operand(), none), none, one_of({1e-5, 0.25}));
  op("rms_norm")
      .functional()
      .floats()
      .rank(1)
      .args(trailing_shape, maybe("weight", chosen_operand()), named("eps", one_of({1e-5, 0.25})));
  op("instance_norm")
      .spelled("torch.nn.functional.instance_norm({0}, eps={7})")
      .floats()
      .rank(3)
      .weight(0.4)
      .hazard(Hazard::InstanceOfOne)
      .args(none, none, none, none, one_of({true}), one_of({0.1}), one_of({1e-5, 0.25}),
            one_of({false}));
  op("renorm").floats().rank(2).weight(0.4).args(one_of({1, 2}), dim(), one_of({0.5, 3.0}));
  op("glu").layer("GLU", {"", "dim"}).functional().floats().rank(1).args(dim());
}

void add_stateful(Table& op) {
  const Parameter training = drawn([](Draft& draft) { return draft.training(); });
  const Parameter per_channel = operand([](Draft&, const Shape& shape) { return Shape{shape[1]}; });
  const auto statistic = [](double value) {
    return drawn([=](Draft& draft) { return draft.scratch({draft.type.shape[1]}, value); });
  };
  const Parameter groups =
      drawn([](Draft& draft) { return draft.rng.pick<int64_t>({1, 2, draft.type.shape[1]}); });

  op.section(Category::Layer, Rounding::Approximate);
  op("batch_norm")
      .function()
      .floats()
      .rank(2, 4)
      .hazard(Hazard::RunningStatistics)
      .hazard(Hazard::InfiniteWeight)
      .hazard(Hazard::InfiniteBatch)
      .layer(
          "BatchNorm$spatiald",
          {"", "weight", "bias", "running_mean", "running_var", "training", "momentum", "eps", "-"},
          "$0.1")
      .args(per_channel, per_channel, statistic(0), statistic(1), training, one_of({0.1, 0.5}),
            one_of({1e-5, 0.25}), one_of({false}));
  op("group_norm")
      .functional()
      .floats()
      .rank(2)
      .hazard(Hazard::GroupOfOne)
      .hazard(Hazard::InfiniteWeight)
      .layer("GroupNorm", {"", "num_groups"}, "num_channels=$0.1")
      .args(groups, maybe("weight", per_channel, 0.7), maybe("bias", per_channel, 0.7),
            large_eps());
  op("dropout")
      .function()
      .floats()
      .exact()
      .hazard(Hazard::Dropout)
      .layer("Dropout", {"", "p", "training"})
      .args(one_of({0.5, 0.5, 0.0, 1.0}), training);
}

void add_sequence_layers(Table& op) {
  // Chooses the state's shape, which the weights follow.
  const Parameter state = operand([](Draft& draft, const Shape& input) {
    return draft.shape = {input[0], draft.rng.between(1, 4)};
  });
  const Parameter two_states =
      drawn([=](Draft& draft) { return List{state.draw(draft), chosen_operand().draw(draft)}; });
  const auto cell = [&](const char* name, const char* type, int64_t gates,
                        const Parameter& carried) {
    const Parameter bias =
        operand([=](Draft& draft, const Shape&) { return Shape{gates * draft.shape[1]}; });
    return op(name)
        .function()
        .floats()
        .rank(2, 2)
        .weight(0.4)
        .layer(type, {"", "", "weight_ih", "weight_hh", "bias_ih", "bias_hh"}, "$2.1, $3.1")
        .args(carried, operand([=](Draft& draft, const Shape& input) {
                return Shape{gates * draft.shape[1], input[1]};
              }),
              operand([=](Draft& draft, const Shape&) {
                return Shape{gates * draft.shape[1], draft.shape[1]};
              }),
              bias, bias);
  };

  const Parameter keys = operand([](Draft& draft, Shape queries) {
    queries.end()[-2] = draft.rng.pick({queries.end()[-2], draw_width(draft)});
    return draft.shape = queries;
  });
  const Parameter shared_keys = operand([](Draft& draft, Shape queries) {
    queries.end()[-3] = draw_divisor(draft.rng, queries.end()[-3]);
    return draft.shape = queries;
  });
  const Parameter attention_mask = drawn([](Draft& draft) {
    return draft.tensor({draft.type.shape.end()[-2], draft.shape.end()[-2]},
                        draft.rng.pick({DType::Bool, draft.type.dtype}));
  });
  const Parameter scale = maybe("scale", one_of({0.5, 2.0}), 0.2);

  op.section(Category::Layer, Rounding::Approximate);
  cell("rnn_tanh_cell", "RNNCell", 1, state);
  cell("rnn_relu_cell", "", 1, state);
  cell("gru_cell", "GRUCell", 3, state);
  cell("lstm_cell", "LSTMCell", 4, two_states).returns(2);
  op("scaled_dot_product_attention")
      .functional()
      .floats()
      .rank(2, 4)
      .args(keys, chosen_operand(), maybe("attn_mask", attention_mask), flag("is_causal"), scale);
  op("grouped_query_attention")
      .runs_as("scaled_dot_product_attention")
      .spelled("torch.nn.functional.scaled_dot_product_attention({})")
      .floats()
      .rank(3, 4)
      .weight(0.3)
      .args(shared_keys, chosen_operand(), flag("is_causal"), scale,
            named("enable_gqa", fixed(true)));
}

}  // namespace

void add_layers(Table& op) {
  add_networks(op);
  add_stateful(op);
  add_sequence_layers(op);
}

}  // namespace torchrift::ops
