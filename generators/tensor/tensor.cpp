// Graphs of any operators, mostly without writes.

#include "generators/builder.h"
#include "generators/family.h"
#include "generators/numbers.h"
#include "generators/patterns.h"
#include "generators/schemas/calls.h"
#include "generators/tensor/fans.h"
#include "program/weights.h"

namespace torchrift::generators {
namespace {

constexpr int kRivals = 9;
/// Statements. Most of a compile's cost is fixed, so a program holds several patterns or numbers.
constexpr size_t kInPatterns = 16;
constexpr int64_t kWithNumbers = 20;
constexpr int64_t kMostInFan = 1 << 17;

/// Reductions come first, since a kernel splits them by their length.
void add_large(Builder& builder) {
  Rng& rng = builder.rng();
  const Shape shape = builder.policy().large_shape(rng);
  builder.most_elements = 2 * element_count(shape) + kMostElements;
  const ValueId argument = builder.new_argument({builder.policy().dtype(rng), shape});
  for (int64_t count = element_count(shape) > kMostInFan ? 2 : 6; count > 0; --count)
    builder.add_drawn(*draw_operator(rng, Form::Plain, Category::Reduction), Form::Plain, argument);
  if (rng.chance(weights::tensors::kOnlyReductionsIfLarge)) builder.length = 0;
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
    const char* name =
        rng.pick({"slice_rows", "slice", "slice", "narrow", "select", "select", "roll", "topk",
                  "arange", "arange_between", "full", "view", "add", "mul", "clamp"});
    builder.add_drawn(*find_operator(name), Form::Plain);
  }
}

/// Each twin costs a compile, so the program is short.
void add_twins(Builder& builder) {
  Rng& rng = builder.rng();
  builder.has_twins = true;
  builder.length = rng.between(1, 3);
  const ValueId argument = builder.any_argument();
  if (!rng.chance(weights::tensors::kTwinsHoldAConstant)) return;
  if (const auto constant = builder.add_drawn(*find_operator("tensor"), Form::Plain, argument)) {
    builder.add({.op = find_operator(rng.pick({"add", "mul", "sub"})),
                 .arguments = {argument, *constant},
                 .result = builder.new_id()});
  }
}

bool gives_way_to_a_sweep(double kind) {
  return kind < weights::tensors::kSweepsUpTo || kind >= weights::tensors::kSweepsFrom;
}

void begin(Builder& builder) {
  namespace odds = weights::tensors;
  if (gives_way_to_a_sweep(builder.kind) && has_much_to_sweep(builder)) {
    add_sweep(builder);
  } else if (builder.kind < odds::kUpToFan) {
    add_fan(builder);
  } else if (builder.kind < odds::kUpToPatterns) {
    builder.any_argument();
    for (size_t tries = 0; tries < 2 * kInPatterns && builder.program().body.size() < kInPatterns;
         ++tries)
      add_pattern(builder);
  } else if (builder.kind < odds::kUpToLarge) {
    add_large(builder);
  } else if (builder.kind < odds::kUpToTwins) {
    add_twins(builder);
  } else {
    builder.any_argument();
    if (builder.kind >= odds::kUpToNumbers) return;
    builder.compute_numbers();
    builder.returns_all = true;
    for (int64_t tries = kWithNumbers;
         tries > 0 && std::ssize(builder.program().body) < kWithNumbers; --tries)
      add_on_data(builder);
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
  if (const Operator* op = builder.draw_by_policy(form)) builder.add_drawn(*op, form);
}

/// Fans and large tensors are dear to draw.
int rivals(double kind) {
  namespace odds = weights::tensors;
  if (kind < odds::kUpToFan || gives_way_to_a_sweep(kind)) return 0;
  return kind >= odds::kUpToPatterns && kind < odds::kUpToLarge ? 1 : kRivals;
}

}  // namespace

Family tensor_family() { return {"tensor", begin, grow, nullptr, 2, 4, rivals}; }

}  // namespace torchrift::generators
