// Operators on images and volumes, beyond the layers that models use most.

#include <fmt/format.h>

#include <algorithm>

#include "program/ops/table.h"

namespace torchrift::ops {
namespace {

Parameter transposed_weights(int64_t dims) {
  return operand([=](Draft& draft, const Shape& input) {
    draft.shape = {draft.rng.between(1, 3)};
    Shape shape{input.end()[-dims - 1], draft.shape[0]};
    for (int64_t i = 0; i < dims; ++i) shape.push_back(draft.rng.between(1, 3));
    return shape;
  });
}

/// Chooses the bias's shape, and the number of groups as `Draft::dim`.
Parameter grouped_weights(int64_t dims, bool is_transposed) {
  return operand([=](Draft& draft, const Shape& input) {
    const int64_t channels = std::max<int64_t>(input.end()[-dims - 1], 1);
    draft.dim = draft.rng.pick({channels, draw_divisor(draft.rng, channels)});
    const int64_t each = draft.rng.between(1, 2);
    draft.shape = {draft.dim * each};
    Shape shape =
        is_transposed ? Shape{channels, each} : Shape{draft.shape[0], channels / draft.dim};
    for (int64_t i = 0; i < dims; ++i) shape.push_back(draft.rng.between(1, 3));
    return shape;
  });
}

void add_convolutions(Table& op) {
  const Parameter bias = maybe("bias", chosen_operand(), 0.5);
  const Parameter groups = named("groups", chosen_dim());
  op.section(Category::Layer, Rounding::Relative);
  for (const int64_t dims : {1, 2, 3}) {
    const Parameter stride = maybe("stride", extent(dims, 1, 3));
    const Parameter padding = maybe("padding", extent(dims, 0, 1));
    const Parameter dilation = maybe("dilation", extent(dims, 1, 2));
    const Parameter beyond = maybe("output_padding", extent(dims, 0, 1));
    const auto layer = [&](const std::string& name) {
      return op(name.c_str()).functional().floats().rank(dims + 1, dims + 2).weight(0.4);
    };
    const auto grouped = [&](const std::string& name) {
      return layer("grouped_" + name).runs_as(name).spelled("torch." + name + "({})").weight(0.2);
    };
    const std::string plain = fmt::format("conv{}d", dims);
    const std::string transposed = fmt::format("conv_transpose{}d", dims);
    if (dims == 3) layer(plain).args(weights(dims), bias, stride, padding, dilation);
    layer(transposed).args(transposed_weights(dims), bias, stride, padding, dilation, beyond);
    grouped(plain).args(grouped_weights(dims, false), bias, stride, padding, dilation, groups);
    grouped(transposed).args(grouped_weights(dims, true), bias, stride, padding, beyond, groups);
  }
}

void add_windows(Table& op) {
  const Parameter stride = maybe("stride", extent(3, 1, 3));
  const Parameter padding = maybe("padding", extent(3, 0, 1));
  const Parameter kernel = extent(3, 1, 2);
  const auto layer = [&](const std::string& name, int64_t dims) {
    return op(name.c_str()).functional().floats().rank(dims + 1, dims + 2).weight(0.4);
  };

  op.section(Category::Layer, Rounding::Relative);
  layer("avg_pool3d", 3)
      .args(kernel, stride, padding, flag("ceil_mode"), maybe("count_include_pad", fixed(false)),
            maybe("divisor_override", integer(2, 5)));
  layer("adaptive_avg_pool3d", 3).args(extent(3, 1, 3));

  op.section(Category::Layer, Rounding::Never);
  layer("max_pool3d", 3)
      .hazard(Hazard::Ties)
      .args(kernel, stride, padding, maybe("dilation", extent(3, 1, 2)), flag("ceil_mode"));
  for (const int64_t dims : {1, 2, 3}) {
    const std::string name = fmt::format("adaptive_max_pool{}d", dims);
    layer(name, dims)
        .spelled("torch.nn.functional." + name + "({}, return_indices=True)")
        .returns(1)
        .hazard(Hazard::Ties)
        .args(extent(dims, 1, 4));
  }
  layer("im2col", 2)
      .spelled("torch.nn.functional.unfold({})")
      .args(extent(2, 1, 3), extent(2, 1, 2), extent(2, 0, 1), extent(2, 1, 3));
  op("channel_shuffle").function().rank(3).weight(0.3).args(integer(1, 3));
}

void add_resampling(Table& op) {
  const Parameter no_scales = one_of({None{}});
  const Parameter corners = one_of({false, true});
  const auto upsample = [&](const char* name, int64_t dims, const char* mode) {
    return op(name)
        .spelled(fmt::format("torch.nn.functional.interpolate({{0}}, {{1}}{})", mode))
        .floats()
        .rank(dims + 2, dims + 2)
        .weight(0.6);
  };
  const Parameter factors = list_of({one_of({0.5, 1.5, 2.0}), one_of({1.0, 2.0, 2.5})});
  const auto by_factors = [&](const std::string& name, const char* rest) {
    return upsample(("scaled_" + name).c_str(), 2, rest).runs_as(name).weight(0.3);
  };

  op.section(Category::Layer, Rounding::Never);
  by_factors("upsample_nearest2d", ", {2}").args(no_scales, factors);
  upsample("_upsample_nearest_exact2d", 2, R"(, mode="nearest-exact")")
      .weight(0.3)
      .args(integers(2, 1, 7), no_scales);
  upsample("upsample_nearest1d", 1, "").args(integers(1, 1, 9), no_scales);
  upsample("upsample_nearest2d", 2, "").args(integers(2, 1, 7), no_scales);
  upsample("upsample_nearest3d", 3, "").args(integers(3, 1, 4), no_scales);

  op.section(Category::Layer, Rounding::Approximate);
  by_factors("upsample_bilinear2d", R"(, {3}, "bilinear", {2})").args(no_scales, corners, factors);
  by_factors("upsample_bicubic2d", R"(, {3}, "bicubic", {2})").args(no_scales, corners, factors);
  upsample("_upsample_bilinear2d_aa", 2, R"(, mode="bilinear", align_corners={2}, antialias=True)")
      .weight(0.3)
      .args(integers(2, 1, 7), corners, no_scales);
  upsample("upsample_linear1d", 1, R"(, mode="linear", align_corners={2})")
      .args(integers(1, 1, 9), corners, no_scales);
  upsample("upsample_bilinear2d", 2, R"(, mode="bilinear", align_corners={2})")
      .args(integers(2, 1, 7), corners, no_scales);
  upsample("upsample_bicubic2d", 2, R"(, mode="bicubic", align_corners={2})")
      .args(integers(2, 1, 7), corners, no_scales);
  upsample("upsample_trilinear3d", 3, R"(, mode="trilinear", align_corners={2})")
      .args(integers(3, 1, 4), corners, no_scales);
}

}  // namespace

void add_vision(Table& op) {
  add_convolutions(op);
  add_windows(op);
  add_resampling(op);
}

}  // namespace torchrift::ops
