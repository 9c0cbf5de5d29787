// Operators whose operands must agree with each other: indices, offsets, lengths and scales.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "program/contract.h"
#include "program/ops/table.h"

namespace torchrift::ops {
namespace {

/// More are never listed in a program.
constexpr int64_t kMostListed = 4096;

Entry rare(Table& op, const std::string& name) {
  return op(name.c_str()).direct().floats().weight(0.1);
}

/// A constant whose element at each position is `element(position)`.
ValueId listed(Draft& draft, const Shape& shape, DType dtype, const auto& element) {
  List values;
  for (int64_t i = 0; i < std::min(element_count(shape), kMostListed); ++i)
    values.emplace_back(element(i));
  return draft.constant(shape, dtype, std::move(values));
}

void add_unpools(Table& op) {
  op.section(Category::Layer, Rounding::Never);
  for (const int64_t dims : {2, 3}) {
    const auto plane_of = [=](const Shape& shape) {
      return element_count({shape.end() - dims, shape.end()});
    };
    // One of two neighbours along the last dimension, so all differ.
    const Parameter places = drawn([=](Draft& draft) {
      return listed(draft, draft.type.shape, DType::Int64, [&](int64_t i) {
        return i % plane_of(draft.type.shape) * 2 + draft.rng.between(0, 1);
      });
    });
    const Parameter doubled = drawn([=](Draft& draft) {
      Shape size(draft.type.shape.end() - dims, draft.type.shape.end());
      size.back() *= 2;
      return size;
    });
    Entry entry = rare(op, fmt::format("max_unpool{}d", dims));
    entry.rank(dims + 1, dims + 2).trusts([=](const Operands& given) {
      const Operand& indices = given.at(1);
      if (std::ssize(indices.shape) <= dims || indices.shape != given[0].shape ||
          !indices.lies_in(0, static_cast<double>(element_count(given.at(2).integers()))))
        return false;
      std::set<std::pair<int64_t, double>> written;
      for (int64_t i = 0; i < std::ssize(indices.numbers); ++i)
        written.emplace(i / plane_of(indices.shape), indices.numbers[i]);
      return written.size() == indices.numbers.size();
    });
    if (dims == 2) {
      entry.args(places, doubled);
    } else {
      entry.args(places, doubled, fixed(Shape{1, 1, 2}), fixed(Shape{0, 0, 0}));
    }
  }
}

void add_segments(Table& op) {
  const Parameter rows = drawn([](Draft& draft) {
    return draft.indices({5}, 0, std::max<int64_t>(draft.type.shape[0], 1));
  });
  const Parameter offsets = drawn([](Draft& draft) {
    return draft.constant({3}, DType::Int64, {0, draft.rng.between(0, 2), draft.rng.between(2, 4)});
  });
  const Parameter lengths = drawn([](Draft& draft) {
    const int64_t first = draft.rng.between(1, draft.type.shape[0] - 1);
    return draft.constant({2}, DType::Int64, {first, draft.type.shape[0] - first});
  });

  op.section(Category::Layer, Rounding::Approximate, {Hazard::NonFinite});
  rare(op, "embedding_bag")
      .rank(2, 2)
      .returns(1)
      .trusts([](const Operands& given) {
        const Operand& starts = given.at(2);
        return given[0].shape.size() == 2 && given[1].shape.size() == 1 &&
               given[1].lies_in(0, static_cast<double>(given[0].shape[0])) &&
               starts.shape.size() == 1 && starts.real() == 0 &&
               std::ranges::is_sorted(starts.numbers) &&
               starts.lies_in(0, static_cast<double>(given[1].shape[0])) &&
               given.at(4).lies_in(0, 3);
      })
      .args(rows, offsets, fixed(false), integer(0, 2),
            maybe("per_sample_weights", operand([](Draft&, const Shape&) { return Shape{5}; })));
  rare(op, "segment_reduce")
      .rank(1)
      .trusts([](const Operands& given) {
        return given.at(2).shape.size() == 1 && !given[2].numbers.empty() &&
               given[2].lies_in(1, INT32_MAX);
      })
      .args(one_of({"sum", "mean", "max", "min", "prod"}), named("lengths", lengths));
}

void add_others(Table& op) {
  const auto per_position = [](DType dtype, const List& choices) {
    return drawn([=](Draft& draft) {
      return listed(draft, {draft.type.shape[0]}, dtype,
                    [&](int64_t) { return draft.rng.pick(choices); });
    });
  };
  op.section(Category::Pointwise, Rounding::Relative, {Hazard::NonFinite});
  rare(op, "fake_quantize_per_channel_affine")
      .function()
      .rank(1)
      .trusts([](const Operands& given) { return given.at(1).lies_in(0.125, INT32_MAX); })
      .args(per_position(DType::Float32, {0.25, 1.0, 2.0}), per_position(DType::Int32, {0, 1, 2}),
            fixed(0), integer(-8, 0), integer(2, 9));

  op.section(Category::Reduction, Rounding::Never);
  op("mode")
      .rank(1)
      .returns(2)
      .weight(0.2)
      .hazard(Hazard::Ties)
      .hazard(Hazard::Unordered)
      .args(named("dim", dim()), flag("keepdim"));

  op.section(Category::Matmul, Rounding::Approximate, {Hazard::NonFinite});
  rare(op, "bilinear")
      .function()
      .rank(1, 3)
      .args(alike(), operand([](Draft& draft, const Shape& shape) {
              draft.shape = {draft.rng.between(1, 3)};
              return Shape{draft.shape[0], shape.back(), shape.back()};
            }),
            either(0.5, chosen_operand(), fixed(None{})));
  rare(op, "istft")
      .function()
      .all_args(drawn([](Draft& draft) {
                  return draft.tensor({3, draft.rng.between(2, 6)}, DType::Complex64);
                }),
                fixed(4), integer(1, 2), flag("normalized"));

  op.section(Category::View, Rounding::Never);
  op("unflatten_dense_tensors")
      .direct()
      .rank(1, 1)
      .returns(2)
      .weight(0.1)
      .trusts([](const Operands& given) { return given[0].shape.size() == 1; })
      .args(list_of({operand([](Draft&, const Shape&) { return Shape{1}; }),
                     operand([](Draft&, const Shape& shape) {
                       return Shape{std::max<int64_t>(shape[0] / 2, 1), 1};
                     })}));
  op("to_dense").weight(0.05);
}

}  // namespace

void add_structured(Table& op) {
  add_unpools(op);
  add_segments(op);
  add_others(op);
}

}  // namespace torchrift::ops
