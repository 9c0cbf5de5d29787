#include "reducer/reduce.h"

#include <array>

#include "executors/builtin/run.h"
#include "program/edit.h"
#include "program/text.h"
#include "reducer/complexity.h"
#include "reducer/passes.h"

namespace torchrift::reducer {
namespace {

// A query can take seconds, so what removes most comes first.
constexpr auto kPasses = std::to_array<Pass<Program>>(
    {shrink_large_sizes, shorten_scenario, drop_options, cut_body_short, drop_results, drop_dresses,
     drop_writes, replace_by_inputs, bypass_statements, use_stand_ins, use_plain_dresses,
     drop_arguments, simplify_dtypes, shrink_ranks, shrink_sizes, shrink_arguments, simplify_data});

std::optional<Program> admit(Program edit, const Program& best) {
  remove_dead_code(edit);
  std::optional<Program> candidate = builtin::validated(std::move(edit));
  if (candidate && !(complexity_of(*candidate) < complexity_of(best))) return std::nullopt;
  return candidate;
}

}  // namespace

Reduction<Program> reduce(Program program, const Goal<Program>& goal) {
  return search<Program>(std::move(program), kPasses, admit, goal);
}

}  // namespace torchrift::reducer
