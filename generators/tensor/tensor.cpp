// Graphs of any operators, mostly without writes.

#include <algorithm>
#include <cmath>

#include "generators/builder.h"
#include "generators/family.h"
#include "generators/numbers.h"
#include "generators/patterns.h"
#include "generators/schemas/calls.h"
#include "program/special_operators.h"
#include "program/weights.h"

namespace torchrift::generators {
namespace {

constexpr int kFanWidth = 16;
constexpr int kRivals = 9;
constexpr double kCommonBlade = 0.3;
constexpr int kDrawsOfACommonBlade = 6;
constexpr double kOwnDType = 0.4;
constexpr int kOperatorsForABlade = 4;
constexpr int kDrawsOfAnOperator = 4;
constexpr size_t kInPatterns = 9;
constexpr int64_t kMostInFan = 1 << 17;

ValueId add_argument(Builder& builder) {
  Rng& rng = builder.rng();
  return builder.new_argument(
      {builder.policy().dtype(rng), builder.policy().shape(rng, 0, kHighestRank)});
}

const Operator* draw_by_policy(const Builder& builder, Form form) {
  return draw_operator(builder.rng(), form, builder.policy().category(builder.rng()));
}

bool costs_a_whole_fan(const Operator& op) {
  return op.is_for_target || op.has(Hazard::Recurrence) || is_flex_attention(op);
}

/// Mostly one that no program has had yet, which by weight alone might take hours.
const Operator* draw_rare(const Builder& builder) {
  const Block& body = builder.program().body;
  std::vector<std::pair<const Operator*, double>> choices;
  for (const Operator& op : operators()) {
    if (op.weight == 0 || !op.has_plain || op.is_for_target || is_flex_attention(op) ||
        std::ranges::count(body, &op, &Statement::op) > 0)
      continue;
    if (const double rarity = builder.interest(builder.program(), {.op = &op}); rarity > 0)
      choices.emplace_back(&op, std::sqrt(op.weight) * rarity);
  }
  return choices.empty() ? draw_by_policy(builder, Form::Plain) : builder.rng().weighted(choices);
}

/// With the arguments that are newest to it. One that has nothing new to show makes way.
void add_rare(Builder& builder, const std::vector<ValueId>& arguments) {
  const size_t position = builder.program().body.size();
  for (int tries = 0; tries < kOperatorsForABlade; ++tries) {
    builder.take_back(position);
    const Operator* op = draw_rare(builder);
    if (op == nullptr || op->is_for_target) continue;
    const auto attempt = [&] {
      if (!builder.add_drawn(*op, Form::Plain, builder.rng().pick(arguments)))
        builder.add_drawn(*op, Form::Plain);
    };
    if (builder.add_best_of(kDrawsOfAnOperator, attempt) >= 1) return;
  }
}

/// What models use most stops being new first, though its faults need the right data and matter
/// most. So it gets a long argument, and the dtype and keywords that are newest to it.
void add_common(Builder& builder, ValueId long_one) {
  Rng& rng = builder.rng();
  builder.add_best_of(kDrawsOfACommonBlade, [&] {
    const Category category = builder.policy().category(rng);
    const Operator* op = draw_operator(rng, Form::Plain, [&](const Operator& other) {
      return other.category == category && other.weight >= 1 && !costs_a_whole_fan(other);
    });
    if (op == nullptr) return;
    const Type other{builder.policy().dtype(rng, op->domain),
                     builder.machine().type_of(long_one).shape};
    builder.add_drawn(*op, Form::Plain,
                      rng.chance(kOwnDType) ? builder.new_argument(other) : long_one);
  });
}

void add_blade(Builder& builder, const std::vector<ValueId>& arguments) {
  if (!builder.interest) {
    const Operator* op = draw_by_policy(builder, Form::Plain);
    if (op != nullptr && !costs_a_whole_fan(*op))
      builder.add_drawn(*op, Form::Plain, builder.rng().pick(arguments));
  } else if (builder.is_defined(arguments.back()) && builder.rng().chance(kCommonBlade)) {
    add_common(builder, arguments.back());
  } else {
    add_rare(builder, arguments);
  }
}

/// Many operators side by side on the same arguments. They share the fixed cost of a compile, and
/// none hides another's result. Small sizes are unrolled, so one argument is long.
void add_fan(Builder& builder) {
  builder.returns_all = true;
  const Type ragged{builder.policy().dtype(builder.rng()),
                    builder.policy().ragged_shape(builder.rng())};
  const std::vector<ValueId> arguments{add_argument(builder), add_argument(builder),
                                       builder.new_argument(ragged)};
  for (int tries = 0; tries < 2 * kFanWidth && std::ssize(builder.program().body) < kFanWidth;
       ++tries)
    add_blade(builder, arguments);
}

/// Reductions come first, since a kernel splits them by their length.
void add_large(Builder& builder) {
  Rng& rng = builder.rng();
  const Shape shape = builder.policy().large_shape(rng);
  builder.most_elements = 2 * element_count(shape) + kMostElements;
  const ValueId argument = builder.new_argument({builder.policy().dtype(rng), shape});
  for (int64_t count = element_count(shape) > kMostInFan ? 2 : 6; count > 0; --count)
    builder.add_drawn(*draw_operator(rng, Form::Plain, Category::Reduction), Form::Plain, argument);
}

/// An operator that takes a computed number, or whose result has a size that depends on data.
void add_on_data(Builder& builder) {
  Rng& rng = builder.rng();
  const auto subject = builder.pick([](ValueId, const Type&) { return true; });
  if (subject && rng.chance(weights::numbers::kBranch)) {
    add_branch_on_a_number(builder, *subject);
  } else if (rng.chance(weights::numbers::kOpenSize)) {
    builder.add_drawn(*draw_operator(rng, Form::Plain, &Operator::has_open_size), Form::Plain);
  } else {
    const char* name = rng.pick({"slice_rows", "slice_rows", "slice", "narrow", "select", "roll",
                                 "topk", "arange", "full", "view", "add", "mul", "clamp"});
    builder.add_drawn(*find_operator(name), Form::Plain);
  }
}

/// Each twin costs a compile, so the program is short.
void add_twins(Builder& builder) {
  Rng& rng = builder.rng();
  builder.has_twins = true;
  builder.length = rng.between(1, 3);
  const ValueId argument = add_argument(builder);
  if (!rng.chance(weights::tensors::kTwinsHoldAConstant)) return;
  if (const auto constant = builder.add_drawn(*find_operator("tensor"), Form::Plain, argument)) {
    builder.add({.op = find_operator(rng.pick({"add", "mul", "maximum"})),
                 .arguments = {argument, *constant},
                 .result = builder.new_id()});
  }
}

void begin(Builder& builder) {
  namespace odds = weights::tensors;
  if (builder.kind < odds::kUpToFan) {
    add_fan(builder);
  } else if (builder.kind < odds::kUpToPatterns) {
    add_argument(builder);
    for (int tries = 0; tries < kFanWidth && builder.program().body.size() < kInPatterns; ++tries)
      add_pattern(builder);
  } else if (builder.kind < odds::kUpToLarge) {
    add_large(builder);
  } else if (builder.kind < odds::kUpToTwins) {
    add_twins(builder);
  } else {
    if (builder.kind < odds::kUpToNumbers) builder.compute_numbers();
    add_argument(builder);
  }
}

void grow(Builder& builder) {
  if (maybe_add_offered_call(builder)) return;
  Rng& rng = builder.rng();
  if (builder.policy().computes_numbers && rng.chance(weights::numbers::kStepIsOnData)) {
    add_on_data(builder);
    return;
  }
  if (rng.chance(weights::tensors::kPattern)) {
    add_pattern(builder);
    return;
  }
  const Form form =
      rng.weighted<Form>({{Form::Plain, 0.85}, {Form::InPlace, 0.11}, {Form::Out, 0.04}});
  if (const Operator* op = draw_by_policy(builder, form)) builder.add_drawn(*op, form);
}

/// Fans and large tensors are dear to draw, and are there for their operators.
int rivals(double kind) {
  namespace odds = weights::tensors;
  const bool is_large = kind >= odds::kUpToPatterns && kind < odds::kUpToLarge;
  return kind < odds::kUpToFan || is_large ? 0 : kRivals;
}

}  // namespace

Family tensor_family() { return {"tensor", begin, grow, nullptr, 2, 4, rivals}; }

}  // namespace torchrift::generators
