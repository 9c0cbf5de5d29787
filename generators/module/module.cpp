// Trees of modules: layers, state and branches, in any dress.

#include <algorithm>

#include "generators/builder.h"
#include "generators/dressing.h"
#include "generators/family.h"
#include "generators/module/layers.h"
#include "program/fitting.h"
#include "program/layout.h"
#include "program/weights.h"

namespace torchrift::generators {
namespace {

/// A program with more is hard to reduce, and one graph break hides the rest from Dynamo.
constexpr size_t kMostDresses = 16;

std::optional<ValueId> add_statement(Builder& builder, const char* name, List arguments) {
  const Operator* op = find_operator(name);
  const Statement statement{.op = op,
                            .form = op->has_plain ? Form::Plain : Form::InPlace,
                            .arguments = std::move(arguments),
                            .result = builder.new_id()};
  return builder.add(statement) ? std::optional(statement.result) : std::nullopt;
}

ValueId new_number(Builder& builder, DType dtype, double value) {
  return builder.add_private({.type = {.dtype = dtype, .is_number = true},
                              .fill = Fill::Values,
                              .arguments = List(1, literal_for(dtype, value)),
                              .access = "attribute"});
}

void add_branch(Builder& builder, ValueId subject) {
  Rng& rng = builder.rng();
  std::optional<ValueId> test;
  if (rng.chance(weights::modules::kBranchOnData)) {
    const auto total = add_statement(builder, "sum", {subject});
    if (total) test = add_statement(builder, "gt", {*total, 0.25});
  } else {
    test = rng.chance(weights::modules::kBranchOnTraining)
               ? builder.training_flag()
               : new_number(builder, DType::Bool, static_cast<double>(rng.below(2)));
  }
  const auto other = add_statement(
      builder, rng.chance(weights::modules::kAddOverMul) ? "add" : "mul", {subject, 2});
  if (test && other)
    add_statement(builder, "if_else",
                  rng.chance(weights::modules::kSubjectInFirstBranch)
                      ? List{*test, subject, *other}
                      : List{*test, *other, subject});
}

/// A Python number that the model keeps, uses, and perhaps counts up.
void add_number(Builder& builder, ValueId subject) {
  Rng& rng = builder.rng();
  const bool counts = rng.chance(weights::state::kNumberIsCounter);
  const ValueId number = counts
                             ? new_number(builder, DType::Int64, static_cast<double>(rng.below(3)))
                             : new_number(builder, DType::Float64, rng.pick({0.5, 2.0, 1.0}));
  const bool counts_first = counts && rng.chance(weights::state::kCountsBeforeUse);
  if (counts_first) add_statement(builder, "bump", {number});
  if (!counts || rng.chance(weights::state::kCounterIsUsed))
    add_statement(builder, rng.chance(weights::modules::kAddOverMul) ? "add" : "mul",
                  {subject, number});
  if (counts && !counts_first) add_statement(builder, "bump", {number});
}

/// A tensor that the model keeps and uses, and perhaps updates or replaces.
void add_memory(Builder& builder, ValueId subject) {
  Rng& rng = builder.rng();
  Type type = builder.machine().type_of(subject);
  const bool is_small = rng.chance(weights::state::kSmallTensor);
  if (is_small) type.shape.assign(rng.below(2), 1);
  Input input = builder.policy().input(rng, type);
  const bool is_updated = rng.chance(weights::state::kTensorIsUpdated);
  input.requires_grad &= !is_updated;
  input.access = input.requires_grad ? "parameter" : "buffer";
  const ValueId memory = builder.add_private(input);
  // What is read before an update must not see it.
  const ValueId read =
      rng.chance(weights::state::kReadThroughOperator)
          ? add_statement(builder,
                          rng.chance(weights::state::kCloneOverDetach) ? "clone" : "detach",
                          {memory})
                .value_or(memory)
          : memory;
  const auto combined = add_statement(
      builder, rng.chance(weights::modules::kAddOverMul) ? "add" : "mul", {subject, read});
  if (!combined || !is_updated) return;
  auto data = is_small ? add_statement(builder, "add", {memory, 1}) : combined;
  if (data && builder.machine().requires_grad(*data))
    data = add_statement(builder, "detach", {*data});
  if (data)
    add_statement(builder, rng.chance(weights::state::kAssignOverCopy) ? "assign" : "copy",
                  {memory, *data});
  if (rng.chance(weights::state::kReadAfterUpdate))
    add_statement(builder, "sub", {*combined, read});
}

void grow(Builder& builder) {
  Rng& rng = builder.rng();
  const auto subject = builder.pick([](ValueId, const Type&) { return true; });
  const auto add = rng.weighted<void (*)(Builder&, ValueId)>({{add_layer, 3},
                                                              {add_activation, 1.5},
                                                              {add_branch, 0.8},
                                                              {add_number, 1.5},
                                                              {add_memory, 2},
                                                              {nullptr, 2.5}});
  if (add != nullptr && subject) {
    add(builder, *subject);
  } else {
    (rng.chance(weights::modules::kTensorOverAliasStep) ? tensor_family() : alias_family())
        .grow(builder);
  }
}

DressFilter in_slot(Slot slot) {
  return [slot](const Dress& dress) { return dress.slot == slot; };
}

void dress(Program& program, Rng& rng) {
  const bool is_bare = program.regions.size() == 1 && program.regions[0].trims.empty();
  if (!is_bare && rng.chance(weights::modules::kMutantLosesDress)) remove_a_dress(program, rng);
  if (is_bare) program.regions[0].dress = draw_dress(rng, in_slot(Slot::Module))->name;
  use_layer_classes(program, rng);
  for (int64_t count = rng.between(0, is_bare ? 2 : 1); count > 0; --count)
    add_region(program, rng, in_slot(Slot::Module));
  for (int64_t count = is_bare ? rng.between(2, 9) : rng.between(1, 3);
       count > 0 && dresses_of(program).size() < kMostDresses; --count) {
    const auto slot = rng.weighted<Slot>({{Slot::Block, 2},
                                          {Slot::Function, 3},
                                          {Slot::Statement, 1},
                                          {Slot::Trim, 3},
                                          {Slot::Wrapper, 2.5},
                                          {Slot::Access, 5}});
    const auto add = slot == Slot::Access
                         ? add_state
                         : (slot == Slot::Trim || slot == Slot::Wrapper ? add_trim : add_region);
    add(program, rng, in_slot(slot));
  }
  if (!is_bare || !rng.chance(weights::modules::kHandedToFunction)) return;
  // A function that is handed the modules, as a training step is. Their state moves to one of them.
  const size_t inner =
      wrap(program, 0, 0, rng.between(1, std::ssize(pieces_of(program, 0))), dress_of(program, 0));
  for (Input& input : program.inputs) {
    if (input.is_state() && input.home == 0 && !dress_named(input.access).is_global)
      input.home = inner;
  }
  program.regions[inner].trims = std::exchange(program.regions[0], {}).trims;
  if (rng.chance(weights::modules::kHandedCompiled))
    program.regions[inner].trims.emplace_back("compiled");
}

}  // namespace

Family module_family() { return {"module", begin_model, grow, dress, 2, 1.8}; }

}  // namespace torchrift::generators
