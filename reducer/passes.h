#pragma once

#include <vector>

#include "program/program.h"

/// A pass proposes edits of a program, the boldest first. It need not check them: the reducer
/// removes dead code, drops what is invalid, unspecified, no simpler or already tried, and only
/// then spends a query. After a success it asks the same pass again.
namespace torchrift::reducer {

using Candidates = std::vector<Program>;

Candidates shorten_scenario(const Program& program);
Candidates drop_options(const Program& program);
Candidates drop_dresses(const Program& program);
Candidates use_plain_dresses(const Program& program);
Candidates cut_body_short(const Program& program);
Candidates drop_results(const Program& program);
Candidates drop_writes(const Program& program);
Candidates replace_by_inputs(const Program& program);
Candidates bypass_statements(const Program& program);
Candidates use_stand_ins(const Program& program);
Candidates drop_arguments(const Program& program);
Candidates shrink_arguments(const Program& program);
Candidates shrink_ranks(const Program& program);
Candidates shrink_sizes(const Program& program);
/// Only the sizes that make every other query slow.
Candidates shrink_large_sizes(const Program& program);
Candidates simplify_dtypes(const Program& program);
Candidates simplify_data(const Program& program);

/// Adds a copy of the program, and returns it for editing.
inline Program& propose(Candidates& candidates, const Program& program) {
  return candidates.emplace_back(program);
}

}  // namespace torchrift::reducer
