#include "generators/scenario.h"

#include <algorithm>
#include <utility>

#include "program/fitting.h"
#include "program/layout.h"
#include "program/operator.h"
#include "program/weights.h"

namespace torchrift::generators {
namespace {

using What = Change::What;

constexpr int64_t kMostInManyCalls = 1 << 16;

/// Adds the steps if the program keeps its dresses with them.
void try_steps(Program& program, const std::vector<Step>& steps) {
  Program longer = program;
  longer.scenario.insert(longer.scenario.end(), steps.begin(), steps.end());
  const size_t length = longer.scenario.size();
  fit_dresses(longer);
  if (longer.scenario.size() == length && dresses_of(longer) == dresses_of(program))
    program = std::move(longer);
}

/// What could be changed before another call, with weights. A call stands for no change.
std::vector<std::pair<Step, double>> possible_changes(const Program& program, Rng& rng) {
  std::vector<std::pair<Step, double>> changes{
      {Call{}, is_pure(program) ? 0.1 : 2},
      {Change{What::Strides}, 0.4},
      {Change{What::DType}, 0.3},
      {Change{What::Data}, reads_data(program) ? 10 : 0.3}};
  if (is_module(program)) changes.emplace_back(Change{What::Load}, 1);
  if (is_module(program) && program.has_step<Backward>())
    changes.emplace_back(Change{What::Optimize}, 3);
  const double share = 1 / static_cast<double>(std::max<size_t>(program.parameters().size(), 1));
  for (const Input& input : program.inputs) {
    if (input.type.is_number) {
      const double value = input.arguments[0].number().value_or(0);
      const double other =
          input.type.dtype == DType::Bool ? 1 - value : value + rng.pick({1, 2, -1});
      changes.emplace_back(SetNumber{input.id, literal_for(input.type.dtype, other)}, 4);
    } else if (input.is_state()) {
      changes.emplace_back(Change{What::Rebind, input.id}, 0.8);
    } else if (input.type.rank() > 0) {
      // Larger, so that indices stay in range. Without `dynamic`, this makes Dynamo generalize.
      const int64_t size = rng.pick(input.type.shape);
      changes.emplace_back(Resize{size, size + rng.pick({1, 2, 3, 13})},
                           share * (program.options.contains("dynamic") ? 6 : 1.5));
    }
  }
  return changes;
}

/// Makes one literal an argument, which each compile takes for a constant. Returns its change.
std::optional<Step> lift_a_literal(Program& program, Rng& rng) {
  std::vector<Argument*> literals;
  for (Statement& statement : program.body) {
    // A hazard is checked on literals, and a pattern may leave some out.
    if (!statement.op->hazards.empty() || statement.op->spelling > Spelling::Functional ||
        statement.region != 0)
      continue;
    for_each_leaf(statement, [&](Argument& leaf) {
      if (leaf.number()) literals.push_back(&leaf);
    });
  }
  if (literals.empty()) return std::nullopt;
  Argument& literal = *rng.pick(literals);
  const DType dtype = literal.as<bool>() != nullptr
                          ? DType::Bool
                          : (literal.as<double>() != nullptr ? DType::Float64 : DType::Int64);
  const double value = literal.number().value_or(0);
  const ValueId id = program.unused_id();
  program.inputs.push_back(
      {id, {.dtype = dtype, .is_number = true}, Fill::Values, List(1, std::exchange(literal, id))});
  return SetNumber{
      id, literal_for(dtype, dtype == DType::Bool ? 1 - value : value + rng.pick({1, -1}))};
}

/// The compiler starts anew on a near twin, while its caches hold what it has made so far.
void add_restart(Program& program, bool has_gradients, Rng& rng) {
  std::optional<Step> change;
  if (rng.chance(weights::scenarios::kTwinHasOtherConstant)) change = lift_a_literal(program, rng);
  if (!change) change = rng.weighted(possible_changes(program, rng));
  std::vector<Step> steps{Change{What::Restart}, *change};
  if (!std::holds_alternative<Call>(*change)) steps.emplace_back(Call{});
  if (has_gradients) steps.emplace_back(Backward{});
  try_steps(program, steps);
}

}  // namespace

void draw_scenario(Program& program, bool has_gradients, bool has_twins, Rng& rng) {
  if (has_gradients) program.scenario.emplace_back(Backward{});
  if (has_twins || rng.chance(weights::scenarios::kRestarts)) {
    do {
      add_restart(program, has_gradients, rng);
    } while (has_twins && rng.chance(weights::scenarios::kRestartsAgain));
    // A fork may wait forever for a pool of threads.
    if (has_twins && !program.options.contains("threads") &&
        rng.chance(weights::scenarios::kSecondProcess))
      program.options.emplace("second_process");
    return;
  }
  const bool has_numbers =
      std::ranges::any_of(program.inputs, [](const Input& input) { return input.type.is_number; });
  const bool invites_change = is_dressed(program) || has_numbers || reads_data(program) ||
                              program.options.contains("dynamic");
  double chance =
      invites_change ? weights::scenarios::kChangeIfInvited : weights::scenarios::kChange;
  // Each call sends all of its results, on each route.
  const bool is_large = std::ranges::any_of(program.inputs, [](const Input& input) {
    return element_count(input.type.shape) > kMostInManyCalls;
  });
  while (rng.chance(chance)) {
    chance = is_large ? 0 : chance / weights::scenarios::kChangeDecay;
    const Step change = rng.weighted(possible_changes(program, rng));
    try_steps(program, std::holds_alternative<Call>(change) ? std::vector{change}
                                                            : std::vector<Step>{change, Call{}});
  }
  if (!program.has_step(What::Data) && !is_module(program) && !is_large &&
      rng.chance(weights::scenarios::kOtherDataAtLast))
    try_steps(program, {Change{What::Data}, Call{}});
}

}  // namespace torchrift::generators
