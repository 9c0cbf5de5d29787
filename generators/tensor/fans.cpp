#include "generators/tensor/fans.h"

#include <algorithm>
#include <cmath>

#include "program/special_operators.h"

namespace torchrift::generators {
namespace {

constexpr int64_t kFanWidth = 16;
constexpr int64_t kSweepWidth = 24;
/// Of all operators. Some never compile, and others hardly ever get valid arguments.
constexpr double kLeastUntried = 0.25;
constexpr double kCommonBlade = 0.25;
constexpr int kDrawsOfACommonBlade = 6;
constexpr double kOwnDType = 0.4;
constexpr int kOperatorsForABlade = 4;
constexpr int kDrawsOfAnOperator = 8;

bool costs_a_whole_fan(const Operator& op) {
  return op.is_for_target || op.has(Hazard::Recurrence) || is_flex_attention(op);
}

bool may_be_a_rare_blade(const Operator& op) {
  return op.weight > 0 && op.has_plain && !op.is_for_target && !is_flex_attention(op);
}

/// Mostly one that no program has had yet, which by weight alone might take hours.
const Operator* draw_rare(const Builder& builder) {
  const Block& body = builder.program().body;
  std::vector<std::pair<const Operator*, double>> choices;
  for (const Operator& op : operators()) {
    if (!may_be_a_rare_blade(op) || std::ranges::count(body, &op, &Statement::op) > 0) continue;
    if (const double rarity = builder.interest(builder.program(), {.op = &op}); rarity > 0)
      choices.emplace_back(&op, std::sqrt(op.weight) * rarity);
  }
  return choices.empty() ? builder.draw_by_policy(Form::Plain) : builder.rng().weighted(choices);
}

/// With the arguments that are newest to it. One that has nothing new to show makes way.
void add_rare(Builder& builder, const std::vector<ValueId>& arguments) {
  const size_t position = builder.program().body.size();
  for (int tries = 0; tries < kOperatorsForABlade; ++tries) {
    builder.take_back(position);
    const Operator* op = draw_rare(builder);
    if (op == nullptr || !may_be_a_rare_blade(*op)) continue;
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
    const Operator* op = builder.draw_by_policy(Form::Plain);
    if (op != nullptr && !costs_a_whole_fan(*op))
      builder.add_drawn(*op, Form::Plain, builder.rng().pick(arguments));
  } else if (builder.is_defined(arguments.back()) && builder.rng().chance(kCommonBlade)) {
    add_common(builder, arguments.back());
  } else {
    add_rare(builder, arguments);
  }
}

/// Small sizes are unrolled, so the last argument is long.
void add_blades(Builder& builder, int64_t width) {
  builder.returns_all = true;
  const Type ragged{builder.policy().dtype(builder.rng()),
                    builder.policy().ragged_shape(builder.rng())};
  const std::vector<ValueId> arguments{builder.any_argument(), builder.any_argument(),
                                       builder.new_argument(ragged)};
  for (int64_t tries = 2 * width; tries > 0 && std::ssize(builder.program().body) < width; --tries)
    add_blade(builder, arguments);
}

}  // namespace

void add_fan(Builder& builder) { add_blades(builder, kFanWidth); }

bool has_much_to_sweep(const Builder& builder) {
  if (!builder.interest) return false;
  const auto untried = std::ranges::count_if(operators(), [&](const Operator& op) {
    return may_be_a_rare_blade(op) && builder.interest(builder.program(), {.op = &op}) >= 1;
  });
  return static_cast<double>(untried) > kLeastUntried * static_cast<double>(operators().size());
}

void add_sweep(Builder& builder) {
  builder.keep_plain();
  add_blades(builder, kSweepWidth);
}

}  // namespace torchrift::generators
