// The operators of backward passes that trust their caller for sizes, or for what the forward pass
// has saved. The subject is the forward pass's input, or else the incoming gradient.

#include <fmt/format.h>

#include <algorithm>

#include "program/contract.h"
#include "program/ops/table.h"

namespace torchrift::ops {
namespace {

/// Any that is given to a norm's forward pass will do.
constexpr double kEpsilon = 0.25;
constexpr int64_t kLongestUnrolled = 9;

Entry backward(Table& op, const std::string& name) {
  return op((name + "_backward").c_str()).direct().floats().weight(0.08);
}

/// The forward pass takes the arguments at these positions, and then `more`.
auto taking(std::vector<size_t> positions, List more = {}) {
  return [positions = std::move(positions), more = std::move(more)](const Operands& given) {
    List arguments;
    for (const size_t position : positions) arguments.push_back(given.at(position).argument);
    arguments.insert(arguments.end(), more.begin(), more.end());
    return arguments;
  };
}

Parameter supplied() { return fixed(None{}); }
Parameter all_wanted(size_t count) { return fixed(List(count, true)); }
Parameter per_channel() {
  return operand([](Draft&, const Shape& shape) { return Shape{shape[1]}; });
}

Shape head(const Shape& shape, int64_t dropped) {
  return {shape.begin(), shape.end() - std::min(dropped, std::ssize(shape))};
}
Shape tail(const Shape& shape, int64_t kept) {
  return {shape.end() - std::min(kept, std::ssize(shape)), shape.end()};
}

/// A tensor like the subject, but for its last sizes, which are drawn and kept in `Draft::shape`.
Parameter pooled(int64_t dims) {
  return operand([=](Draft& draft, Shape shape) {
    for (auto size = shape.end() - dims; size != shape.end(); ++size)
      *size = draft.rng.between(1, std::min<int64_t>(*size, 3));
    return draft.shape = shape;
  });
}

void add_of_pools(Table& op) {
  op.section(Category::Layer, Rounding::Relative);
  for (const int64_t dims : {2, 3}) {
    const auto pool = [&](const std::string& name) {
      return backward(op, name).rank(dims + 1, dims + 2);
    };
    const Parameter kernel = integers(dims, 2, 3);
    const Parameter stride = integers(dims, 1, 3);
    const Parameter padding = integers(dims, 0, 1);

    const std::string average = fmt::format("avg_pool{}d", dims);
    pool(average)
        .follows({average, taking({1, 2, 3, 4, 5, 6, 7})})
        .all_args(supplied(), subject(), kernel, stride, padding, truth(), truth(),
                  one_of({None{}, None{}, 2}));

    const std::string maximum = fmt::format("max_pool{}d_with_indices", dims);
    pool(maximum)
        .follows({maximum, taking({1, 2, 3, 4, 5, 6}), {{1, 7}}})
        .all_args(supplied(), subject(), kernel, stride, padding, fixed(Shape(dims, 1)), truth(),
                  supplied());

    const std::string adaptive = fmt::format("adaptive_max_pool{}d", dims);
    const auto to_its_gradient = [=](const Operands& given) {
      return List{given.at(1).argument, tail(given.at(0).shape, dims)};
    };
    pool(adaptive)
        .follows({adaptive, to_its_gradient, {{1, 2}}})
        .all_args(pooled(dims), subject(), supplied());

    pool(fmt::format("fractional_max_pool{}d", dims))
        .trusts([=](const Operands& given) {
          const Shape& input = given.at(1).shape;
          const Shape& output = given[0].shape;
          return head(output, dims) == head(input, dims) && given.at(4).shape == output &&
                 given[3].integers() == tail(output, dims) &&
                 given[2].integers() == Shape(dims, 1) && given[4].is_contiguous &&
                 std::ranges::equal(output, input, std::less_equal{}) &&
                 given[4].lies_in(0, static_cast<double>(element_count(tail(input, dims))));
        })
        .all_args(pooled(dims), subject(), fixed(Shape(dims, 1)),
                  drawn([=](Draft& draft) { return tail(draft.shape, dims); }),
                  drawn([=](Draft& draft) {
                    const int64_t plane = element_count(tail(draft.type.shape, dims));
                    return draft.indices(draft.shape, 0, std::max<int64_t>(plane, 1));
                  }));
  }
}

void add_of_resizings(Table& op) {
  op.section(Category::Layer, Rounding::Relative);
  for (const int64_t dims : {1, 2, 3}) {
    for (const char* kind : {"reflection", "replication"}) {
      const std::string name = fmt::format("{}_pad{}d", kind, dims);
      backward(op, name)
          .rank(dims + 1, dims + 2)
          .follows({name, taking({1, 2})})
          .all_args(supplied(), subject(), integers(2 * dims, 0, 2));
    }
  }

  const auto upsample = [&](const char* name, int64_t dims, const auto&... more) {
    const Parameter input_size = drawn([](Draft& draft) {
      Shape shape = draft.type.shape;
      for (auto size = shape.begin() + 2; size != shape.end(); ++size)
        *size = draft.rng.between(1, 5);
      return shape;
    });
    backward(op, name)
        .rank(dims + 2, dims + 2)
        .trusts([=](const Operands& given) {
          return given.at(1).integers() == tail(given[0].shape, dims) &&
                 head(given.at(2).integers(), dims) == head(given[0].shape, dims) &&
                 given[2].lies_in(1, INT32_MAX);
        })
        .args(drawn([=](Draft& draft) { return tail(draft.type.shape, dims); }), input_size,
              more...);
  };
  upsample("upsample_nearest2d", 2);
  op.section(Category::Layer, Rounding::Approximate, {Hazard::NonFinite});
  upsample("upsample_linear1d", 1, truth());
  upsample("upsample_bicubic2d", 2, truth());
  upsample("upsample_trilinear3d", 3, truth());

  const Parameter grid = operand([](Draft& draft, const Shape& input) {
    return draft.shape = {input[0], draft.rng.between(2, 3), draft.rng.between(2, 4), 2};
  });
  backward(op, "grid_sampler_2d")
      .rank(4, 4)
      .returns(2)
      .follows({"grid_sampler_2d", taking({1, 2, 3, 4, 5})})
      .all_args(supplied(), subject(), grid, integer(0, 2), integer(0, 2), truth(), all_wanted(2));
  backward(op, "affine_grid_generator")
      .rank(1)
      .trusts([](const Operands& given) {
        const Shape size = given.at(1).integers();
        return size.size() == 4 && given[0].shape == Shape{size[0], size[2], size[3], 2} &&
               size[2] > 1 && size[3] > 1;
      })
      .all_args(grid, drawn([](Draft& draft) {
                  return Shape{draft.shape[0], 1, draft.shape[1], draft.shape[2]};
                }),
                truth());
}

void add_of_norms(Table& op) {
  const Parameter none = fixed(None{});
  const Parameter yes = fixed(true);
  const auto in_training = [](const Operands& given) {
    const Argument& weight = given.at(2).argument;
    return List{given[1].argument, weight, weight, None{}, None{}, true, 0.5, kEpsilon};
  };
  // A compiler writes it out before autograd sees it, and so takes the statistics for constants.
  const auto is_as_in_a_first_derivative = [](const Operands& given) {
    return std::ranges::none_of(given, &Operand::requires_grad) && given.at(7).argument == true &&
           given.at(8).real() == kEpsilon;
  };
  const auto batch_norm = [&](const char* name, const auto&... more) {
    backward(op, name)
        .rank(2, 4)
        .returns(3)
        .follows({"native_batch_norm", in_training, {{1, 5}, {2, 6}}}, is_as_in_a_first_derivative)
        .all_args(supplied(), subject(), per_channel(), none, none, supplied(), supplied(), yes,
                  fixed(kEpsilon), all_wanted(3), more...);
  };
  op.section(Category::Layer, Rounding::Approximate, {Hazard::NonFinite});
  batch_norm("native_batch_norm");
  batch_norm("batch_norm", drawn([](Draft& draft) { return draft.tensor({0}, DType::UInt8); }));

  const Parameter normalized = drawn(
      [](Draft& draft) { return draft.shape = tail(draft.type.shape, draft.rng.between(1, 2)); });
  backward(op, "native_layer_norm")
      .rank(1)
      .returns(3)
      .follows({"native_layer_norm", taking({1, 2, 5, 6}, {kEpsilon}), {{1, 3}, {2, 4}}})
      .all_args(supplied(), subject(), normalized, supplied(), supplied(), chosen_operand(),
                chosen_operand(), all_wanted(3));

  const auto size = [](size_t dim) {
    return drawn([=](Draft& draft) { return draft.type.shape[dim]; });
  };
  const Parameter area = drawn(
      [](Draft& draft) { return element_count(tail(draft.type.shape, draft.type.rank() - 2)); });
  const Parameter groups = drawn([](Draft& draft) {
    const int64_t channels = draft.type.shape[1];
    return draft.rng.pick<int64_t>({1, channels % 2 == 0 ? 2 : 1, channels});
  });
  op("native_group_norm")
      .direct()
      .floats()
      .rank(2, 4)
      .returns(3)
      .weight(0.15)
      .trusts([](const Operands& given) {
        const Shape& input = given[0].shape;
        const int64_t count = given.at(6).integer();
        return given[0].is_contiguous && given[1].shape == Shape{input.at(1)} &&
               given[2].shape == given[1].shape && given[3].integer() == input[0] &&
               given[4].integer() == input[1] &&
               given[5].integer() == element_count(tail(input, std::ssize(input) - 2)) &&
               count > 0 && input[1] % count == 0 && input[1] * given[5].integer() > count;
      })
      .args(per_channel(), per_channel(), size(0), size(1), area, groups, fixed(kEpsilon));
  backward(op, "native_group_norm")
      .rank(2, 4)
      .returns(3)
      .follows({"native_group_norm", taking({1, 4, 4, 5, 6, 7, 8}, {kEpsilon}), {{1, 2}, {2, 3}}},
               [](const Operands& given) {
                 return given[0].is_contiguous && given.at(2).is_contiguous &&
                        given.at(3).is_contiguous;
               })
      .all_args(supplied(), subject(), supplied(), supplied(), per_channel(), size(0), size(1),
                area, groups, all_wanted(3));
}

void add_of_products(Table& op) {
  const auto without_bias = [](const Operands& given) {
    List arguments = taking({1, 2, 3, 4, 5, 6, 7, 8, 9})(given);
    arguments[2] = None{};
    return arguments;
  };
  const Parameter over_time = operand([](Draft& draft, const Shape& input) {
    draft.shape = {draft.rng.between(1, 3)};
    return Shape{draft.rng.between(1, 2), input[2], draft.shape[0]};
  });
  op.section(Category::Layer, Rounding::Relative, {Hazard::NonFinite});
  backward(op, "convolution")
      .rank(4, 4)
      .returns(3)
      .weight(0.3)
      .follows({"convolution", without_bias},
               [](const Operands& given) {
                 return given.at(3).integers() == Shape{given[2].shape.at(0)};
               })
      .all_args(supplied(), subject(), weights(2), drawn([](Draft& draft) { return draft.shape; }),
                integers(2, 1, 2), integers(2, 0, 1), integers(2, 1, 2), fixed(false),
                fixed(Shape{0, 0}), fixed(1), all_wanted(3));
  op("conv_tbc")
      .function()
      .floats()
      .rank(3, 3)
      .weight(0.05)
      .args(over_time, chosen_operand(), integer(0, 1));
  backward(op, "conv_tbc")
      .rank(3, 3)
      .returns(3)
      .follows({"conv_tbc", taking({1, 2, 3, 4})})
      .all_args(supplied(), subject(), over_time, chosen_operand(), integer(0, 1));

  op.section(Category::Matmul, Rounding::Approximate, {Hazard::NonFinite});
  backward(op, "matrix_exp")
      .rank(2)
      .trusts([](const Operands& given) { return given[0].shape == given.at(1).shape; })
      .args(alike());
  op.section(Category::Reduction, Rounding::Approximate, {Hazard::NonFinite});
  // Its formula has a term for each position, which a compiler writes out.
  const auto is_short = [](const Operands& given) {
    const Shape& shape = given.at(1).shape;
    const int64_t along = given.at(2).integer();
    return shape.at(along < 0 ? along + std::ssize(shape) : along) <= kLongestUnrolled;
  };
  backward(op, "cumprod")
      .rank(1)
      .follows({"cumprod", taking({1, 2}), {{0, 3}}}, is_short)
      .all_args(supplied(), subject(), dim(), supplied());
}

void add_of_activations_and_losses(Table& op) {
  op.section(Category::Pointwise, Rounding::Approximate);
  backward(op, "glu")
      .rank(1)
      .follows({"glu", taking({1, 2})})
      .all_args(supplied(), subject(), dim());
  backward(op, "log_sigmoid")
      .follows({"log_sigmoid_forward", taking({1}), {{1, 2}}})
      .all_args(supplied(), subject(), supplied());
  backward(op, "rrelu_with_noise")
      .trusts([](const Operands& given) {
        return given[0].shape == given.at(1).shape && given[0].shape == given.at(2).shape &&
               given.at(3).real() < given.at(4).real();
      })
      .all_args(alike(), subject(), alike(), fixed(0.125), one_of({0.5, 0.875}), truth(),
                fixed(false));

  const Parameter classes = drawn([](Draft& draft) {
    Shape shape = draft.type.shape;
    shape.erase(shape.begin() + 1);
    return draft.indices(shape, 0, std::max<int64_t>(draft.type.shape[1], 1));
  });
  op.section(Category::Reduction, Rounding::Approximate, {Hazard::NonFinite});
  for (const auto& [name, rank] : {std::pair<std::string, int>{"nll_loss", 2}, {"nll_loss2d", 4}}) {
    backward(op, name)
        .rank(rank, rank)
        .follows({name + "_forward", taking({1, 2, 3, 4, 5}), {{1, 6}}})
        .all_args(supplied(), subject(), classes, either(0.5, fixed(None{}), per_channel()),
                  integer(0, 2), integer(-1, 1), supplied());
  }
}

void add_of_lookups(Table& op) {
  const Parameter along_dim = drawn([](Draft& draft) {
    return draft.indices(draft.type.shape, 0, std::max<int64_t>(draft.dim_size(), 1));
  });
  const Parameter kept =
      drawn([](Draft& draft) { return draft.tensor(draft.type.shape, DType::Bool); });
  const Parameter no = fixed(false);
  op.section(Category::Scatter, Rounding::Relative);
  backward(op, "gather")
      .rank(1)
      .follows({"gather", taking({1, 2, 3})})
      .all_args(supplied(), subject(), dim(), along_dim, no);
  backward(op, "cummaxmin")
      .rank(1)
      .follows({"gather", taking({1, 3, 2})})
      .all_args(supplied(), subject(), drawn([=](Draft& draft) {
                  dim().draw(draft);
                  return along_dim.draw(draft);
                }),
                chosen_dim());

  const auto embedding = [&](const char* name, const auto&... more) {
    backward(op, name)
        .rank(2, 3)
        .trusts([](const Operands& given) {
          const double rows = given.at(2).real();
          return given[0].shape.size() > 1 && given[1].shape == head(given[0].shape, 1) &&
                 given[1].lies_in(0, rows) && given.at(3).lies_in(-1, rows);
        })
        .args(drawn([](Draft& draft) { return draft.indices(head(draft.type.shape, 1), 0, 4); }),
              integer(4, 6), integer(-1, 2), truth(), more...);
  };
  embedding("embedding", no);
  embedding("embedding_dense");

  // The subject holds the gradients of windows: its last size is theirs.
  const Parameter unfolded = drawn([](Draft& draft) {
    draft.dim = draft.rng.between(0, draft.type.rank() - 2);
    const int64_t step = draft.rng.between(1, 3);
    draft.shape = {step};
    Shape shape = head(draft.type.shape, 1);
    shape[draft.dim] = (shape[draft.dim] - 1) * step + draft.type.shape.back();
    return shape;
  });
  backward(op, "unfold")
      .rank(2)
      .trusts([](const Operands& given) {
        Shape shape = given.at(1).integers();
        int64_t& length = shape.at(given.at(2).integer());
        const int64_t size = given.at(3).integer();
        if (given.at(4).integer() < 1 || size > length) return false;
        length = (length - size) / given[4].integer() + 1;
        shape.push_back(size);
        return shape == given[0].shape;
      })
      .args(unfolded, chosen_dim(), drawn([](Draft& draft) { return draft.type.shape.back(); }),
            drawn([](Draft& draft) { return draft.shape[0]; }));

  op.section(Category::Scatter, Rounding::Never);
  backward(op, "value_selecting_reduction")
      .rank(1, 3)
      .trusts([](const Operands& given) {
        Shape sizes = given.at(3).integers();
        const int64_t length = sizes.at(given[1].integer());
        sizes.erase(sizes.begin() + given[1].integer());
        return sizes == given[0].shape && sizes == given[2].shape &&
               given[2].lies_in(0, static_cast<double>(length));
      })
      .args(drawn([](Draft& draft) { return draft.dim = draft.rng.between(0, draft.type.rank()); }),
            drawn([](Draft& draft) { return draft.indices(draft.type.shape, 0, 3); }),
            drawn([](Draft& draft) {
              Shape sizes = draft.type.shape;
              sizes.insert(sizes.begin() + draft.dim, draft.rng.between(3, 4));
              return sizes;
            }),
            no);
  backward(op, "masked_scatter")
      .rank(1)
      .trusts([](const Operands& given) {
        return given.at(1).shape == given[0].shape && given.at(2).integers() == given[0].shape;
      })
      .args(kept, drawn([](Draft& draft) { return draft.type.shape; }));
  backward(op, "masked_select")
      .rank(1)
      .trusts([](const Operands& given) {
        return given.at(2).shape == given[1].shape &&
               given[0].shape == Shape{element_count(given[1].shape)};
      })
      .all_args(operand([](Draft&, const Shape& shape) { return Shape{element_count(shape)}; }),
                subject(), kept);
}

}  // namespace

void add_backward_passes(Table& op) {
  add_of_pools(op);
  add_of_resizings(op);
  add_of_norms(op);
  add_of_products(op);
  add_of_activations_and_losses(op);
  add_of_lookups(op);
}

}  // namespace torchrift::ops
