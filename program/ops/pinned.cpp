// Operators that draw at random, leave memory unset or go behind autograd's back, called so that
// their results are specified.

#include <fmt/format.h>

#include <algorithm>

#include "program/contract.h"
#include "program/ops/table.h"

namespace torchrift::ops {
namespace {

/// Of a tensor whose dimensions lie in memory in this order, the outermost first.
Shape dense_strides(const Shape& shape, const Shape& order) {
  Shape strides(shape.size());
  int64_t stride = 1;
  for (auto dim = order.rbegin(); dim != order.rend(); ++dim) {
    strides.at(*dim) = stride;
    stride *= std::max<int64_t>(shape[*dim], 1);
  }
  return strides;
}

/// Whether no two elements share a place.
bool are_apart(const Shape& shape, const Shape& strides) {
  if (shape.size() != strides.size()) return false;
  std::vector<std::pair<int64_t, int64_t>> steps;
  steps.reserve(shape.size());
  for (size_t dim = 0; dim < shape.size(); ++dim) steps.emplace_back(strides[dim], shape[dim]);
  std::ranges::sort(steps);
  int64_t extent = 1;
  for (const auto& [stride, size] : steps) {
    if (stride < (size > 1 ? extent : 1)) return false;
    extent += stride * std::max<int64_t>(size - 1, 0);
  }
  return true;
}

void add_unset(Table& op) {
  const Parameter dtype = maybe("dtype", any_dtype());
  const Parameter sizes = drawn([](Draft& draft) { return draft.type.shape; });
  const Parameter order =
      drawn([](Draft& draft) { return draft.rng.permutation(draft.type.rank()); });
  const Parameter strides = drawn([](Draft& draft) {
    return dense_strides(draft.type.shape, draft.rng.permutation(draft.type.rank()));
  });
  const auto apart_from = [](size_t position) {
    return [=](const Operands& given) {
      return are_apart(given.at(position).integers(), given.at(position + 1).integers());
    };
  };
  const auto filled = [&](const char* name, const std::string& call) {
    return op(name).spelled(call + ".fill_(1)").amended(Amendment::FillsItsResult).weight(0.1);
  };
  op.section(Category::Creation, Rounding::Never);
  filled("empty", "torch.empty({})").all_args(own_shape(), dtype);
  filled("empty_like", "torch.empty_like({})").args(dtype);
  filled("empty_permuted", "torch.empty_permuted({})").rank(1).all_args(own_shape(), order, dtype);
  filled("empty_strided", "torch.empty_strided({})")
      .rank(1)
      .trusts(apart_from(0))
      .all_args(sizes, strides, dtype);
  filled("new_empty", "{0}.new_empty({1})").args(own_shape());
  filled("new_empty_strided", "{0}.new_empty_strided({1}, {2})")
      .rank(1)
      .trusts(apart_from(1))
      .args(sizes, strides);

  // What a tensor gains by growing is unset.
  const auto fewer = [](Draft& draft, const Shape& shape) {
    const int64_t rows = draft.rng.between(1, std::min<int64_t>(element_count(shape), 3));
    return Shape{rows, draft.rng.between(1, element_count(shape) / rows)};
  };
  const auto shrinks = [](const Operands& given) {
    const bool is_tensor = given.at(1).argument.as<ValueId>() != nullptr;
    return element_count(is_tensor ? given[1].shape : given[1].integers()) <=
           element_count(given[0].shape);
  };
  op.section(Category::Shape, Rounding::Never, {Hazard::Layout});
  op("resize").direct().rank(1).weight(0.1).trusts(shrinks).args(
      drawn([=](Draft& draft) { return fewer(draft, draft.type.shape); }));
  op("resize_as").direct().rank(1).weight(0.1).trusts(shrinks).args(operand(fewer));
}

void add_certain_draws(Table& op) {
  // Like dropout, each moves the generator on, by as much as a route likes.
  op.section(Category::Creation, Rounding::Never, {Hazard::Dropout, Hazard::NonFinite});
  const auto draw = [&](const char* name) { return op(name).direct().floats().weight(0.08); };
  draw("bernoulli")
      .trusts([](const Operands& given) { return given.at(1).real() == 0 || given[1].real() == 1; })
      .args(one_of({0.0, 1.0}));
  draw("uniform")
      .trusts([](const Operands& given) { return given.at(1).real() == given.at(2).real(); })
      .args(drawn([](Draft& draft) {
              return static_cast<double>(draft.dim = draft.rng.between(-2, 3)) / 2;
            }),
            drawn([](Draft& draft) { return static_cast<double>(draft.dim) / 2; }));
  draw("randint_like")
      .numeric()
      .trusts([](const Operands& given) { return given.at(1).real() + 1 == given.at(2).real(); })
      .args(drawn([](Draft& draft) { return draft.dim = draft.rng.between(0, 5); }),
            drawn([](Draft& draft) { return draft.dim + 1; }));
  draw("multinomial")
      .trusts([](const Operands& given) {
        return given[0].shape.size() == 1 && given[0].lies_in(0, 2) &&
               std::ranges::count(given[0].numbers, 0) == given[0].shape[0] - 1;
      })
      .all_args(drawn([](Draft& draft) {
                  List chances(draft.rng.between(2, 5), 0.0);
                  chances[draft.rng.below(chances.size())] = 1.0;
                  return draft.constant({std::ssize(chances)}, draft.type.dtype, chances);
                }),
                integer(1, 3), fixed(true));
  op.section(Category::Pointwise, Rounding::Never, {Hazard::Dropout, Hazard::NonFinite});
  draw("normal")
      .trusts([](const Operands& given) { return given.at(1).argument == 0.0; })
      .args(fixed(0.0));
  draw("native_dropout")
      .returns(2)
      .trusts([](const Operands& given) {
        return given.at(1).argument == 1.0 || (given.at(2).real() == 0 && given[1].lies_in(0, 1));
      })
      .args(one_of({1.0, 0.5}), truth());

  op.section(Category::Pointwise, Rounding::Relative);
  draw("rrelu_with_noise_functional")
      .returns(1)
      .trusts([](const Operands& given) {
        return given.at(1).shape == given[0].shape && given.at(2).real() <= given.at(3).real();
      })
      .args(alike(), fixed(0.125), one_of({0.375, 0.875}), fixed(false));

  // With more dimensions, the order of the draws follows strides that a compiler may choose.
  op.section(Category::Creation, Rounding::Never, {Hazard::Random});
  for (const char* name : {"rand_like", "randn_like"}) {
    draw(name).function().rank(0, 1).weight(0.2).trusts(
        [](const Operands& given) { return given[0].shape.size() < 2; });
  }
}

void add_fractional_pools(Table& op) {
  op.section(Category::Layer, Rounding::Never, {Hazard::Ties, Hazard::NonFinite});
  for (const int64_t dims : {2, 3}) {
    // Eighths, at an output size of 3 or less, place a window without rounding.
    const Parameter samples = drawn([=](Draft& draft) {
      const double sample = static_cast<double>(draft.rng.between(0, 7)) / 8;
      return draft.scratch({draft.type.shape[0], draft.type.shape[1], dims}, sample);
    });
    op(fmt::format("fractional_max_pool{}d", dims).c_str())
        .direct()
        .floats()
        .rank(dims + 2, dims + 2)
        .returns(2)
        .weight(0.1)
        .trusts([=](const Operands& given) {
          const Shape& input = given[0].shape;
          return std::ssize(input) == dims + 2 && !is_half(given[0].dtype) &&
                 given.at(3).shape == Shape{input[0], input[1], dims} && given[3].lies_in(0, 1) &&
                 given[1].lies_in(1, 4) && given[2].lies_in(1, 4);
        })
        .args(integers(dims, 1, 2), integers(dims, 1, 3), samples);
  }
}

/// Nothing else holds the copy, so a write to the result cannot spoil a gradient unnoticed.
void add_untracked(Table& op) {
  const auto of_a_copy = [&](const char* name, const char* pattern) {
    return op(name).spelled(pattern).amended(Amendment::ClonesItsSubject).weight(0.1);
  };
  op.section(Category::Shape, Rounding::Never);
  of_a_copy("unsafe_split", "{0}.clone().unsafe_split({1}, {2})")
      .rank(1)
      .returns(2)
      .args(integer(1, 3), dim());
  of_a_copy("unsafe_split_with_sizes", "{0}.clone().unsafe_split_with_sizes({1})")
      .rank(1)
      .returns(2)
      .args(drawn([](Draft& draft) { return Shape{1, draft.type.shape[0] - 1}; }));
  of_a_copy("lift_fresh", "torch.ops.aten.lift_fresh({0}.clone())").weight(0.05);
}

}  // namespace

void add_pinned(Table& op) {
  add_unset(op);
  add_certain_draws(op);
  add_fractional_pools(op);
  add_untracked(op);
}

}  // namespace torchrift::ops
