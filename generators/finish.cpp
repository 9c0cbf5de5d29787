#include "generators/finish.h"

#include <algorithm>
#include <set>

#include "executors/builtin/run.h"
#include "generators/dressing.h"
#include "generators/family.h"
#include "generators/habits.h"
#include "generators/options.h"
#include "generators/scenario.h"
#include "program/edit.h"
#include "program/fitting.h"
#include "program/layout.h"
#include "program/operator.h"
#include "program/weights.h"

namespace torchrift::generators {
namespace {

std::vector<ValueId> draw_results(const Builder& builder) {
  const Block& body = builder.program().body;
  std::set<ValueId> used;
  std::vector<ValueId> written;
  for (const Statement& statement : body) {
    for (const ValueId operand : operands_of(statement)) used.insert(operand);
    if (statement.writes()) written.push_back(statement.destination());
  }
  // A write to an input's storage is seen there. Any other needs its storage returned.
  const auto is_seen_through = [&](ValueId id) {
    return std::erase_if(written, [&](ValueId target) {
             return builder.machine().shares_storage(id, target);
           }) > 0;
  };
  for (const Input& input : builder.program().inputs) {
    if (!input.type.is_number) is_seen_through(input.id);
  }
  std::vector<ValueId> results;
  for (const Statement& statement : body) {
    if (statement.writes() || statement.type.is_number) continue;
    if (is_seen_through(statement.result) || !used.contains(statement.result) ||
        builder.returns_all || builder.rng().chance(weights::programs::kReturnsIntermediate))
      results.push_back(statement.result);
  }
  return results;
}

void add_extensions(Program& program, Rng& rng) {
  const auto try_one = [&](double chance, const DressFilter& filter) {
    // Few regions fit.
    for (int tries = rng.chance(chance) ? 6 : 0; tries > 0 && !is_dressed(program); --tries)
      add_region(program, rng, filter);
  };
  try_one(weights::programs::kWritesThroughOperator, &Dress::writes_arguments);
  try_one(weights::programs::kOverridden,
          [](const Dress& dress) { return dress.slot == Slot::Statement && dress.edit.empty(); });
  try_one(weights::programs::kUnderTransform, &Dress::is_transform);
}

/// With its dresses, options and scenario. Empty when it does not run.
std::optional<Program> completed(Program program, bool has_gradients, const Builder& builder) {
  Rng& rng = builder.rng();
  if (const auto dress = family_named(program.family).dress) {
    std::optional<Program> valid = builtin::validated(std::move(program));
    if (!valid) return std::nullopt;
    program = std::move(*valid);
    dress(program, rng);
  } else if (!is_dressed(program)) {
    add_extensions(program, rng);
  }
  fit_dresses(program);
  draw_options(program, has_gradients, rng);
  draw_scenario(program, has_gradients, builder.has_twins, rng);
  fit_scenario(program);
  return builtin::validated(std::move(program), builtin::RefusedStep::Cut);
}

}  // namespace

std::optional<Program> finish(const Builder& builder) {
  if (builder.fatal()) return builder.fatal();
  Program draft = builder.program();
  draft.results = draw_results(builder);
  remove_dead_code(draft);
  if (draft.body.empty()) return std::nullopt;
  fit_dresses(draft);
  if (builder.is_plain()) {
    if (habits().checks_kernels) draft.options.emplace("checked_kernels");
    draft.scenario = {Call{}, Change{Change::What::Data}, Call{}};
    return builtin::validated(std::move(draft), builtin::RefusedStep::Cut);
  }
  if (std::ranges::any_of(draft.inputs, &Input::requires_grad)) {
    const bool has_gradients = std::ranges::any_of(
        draft.results, [&](ValueId id) { return builder.machine().requires_grad(id); });
    if (std::optional<Program> program = completed(draft, has_gradients, builder)) return program;
    // Most often a write has spoiled what backward needs.
    for (Input& input : draft.inputs) input.requires_grad = false;
  }
  return completed(std::move(draft), false, builder);
}

}  // namespace torchrift::generators
