#include "generators/mistakes.h"

#include <algorithm>

#include "executors/builtin/run.h"
#include "program/edit.h"
#include "program/layout.h"
#include "program/operator.h"
#include "program/weights.h"

namespace torchrift::generators {
namespace {

constexpr int64_t kFarOutOfRange = 1000;

void spoil(Program& program, Input& input, Rng& rng) {
  if (input.is_state() && dress_of(program, input.home).slot == Slot::Module &&
      rng.chance(weights::mistakes::kMissingAttribute)) {
    input.access = "missing";
    std::vector<const Dress*> fragile;
    for (const Dress& dress : dresses()) {
      if (dress.is_fragile) fragile.push_back(&dress);
    }
    if (rng.chance(weights::mistakes::kFragileGetattr))
      program.regions[input.home].trims = {std::string(rng.pick(fragile)->name)};
  } else if (!input.type.is_number && input.type.dtype == DType::Int64 &&
             rng.chance(weights::mistakes::kIndexOutOfRange)) {
    input.fill = Fill::Full;
    input.arguments = {kFarOutOfRange};
  } else if (input.type.rank() > 0) {
    Shape shape = input.type.shape;
    ++shape[rng.below(shape.size())];
    input = with_shape(input, shape);
  }
}

}  // namespace

std::optional<Program> with_a_mistake(Program program, Rng& rng) {
  if (program.inputs.empty() || is_for_target(program)) return std::nullopt;
  program.is_wrong = true;
  program.scenario = {Call{}};
  spoil(program, program.inputs[rng.below(program.inputs.size())], rng);
  const Statement* refused = builtin::run(program).refused;
  const auto last = std::ranges::find_if(
      program.body, [&](const Statement& statement) { return &statement == refused; });
  // A write that raises may have half happened, and Python skips the branch that it does not take.
  if (last == program.body.end() || last->writes() || last->op->category == Category::Python)
    return std::nullopt;
  program.results = {last->result};
  program.body.erase(last + 1, program.body.end());
  remove_dead_code(program);
  return builtin::validated(std::move(program));
}

}  // namespace torchrift::generators
