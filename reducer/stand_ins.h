#pragma once

#include <vector>

#include "program/program.h"

/// The plainest statement of each kind. Where a fault needs some write or some computation but no
/// particular one, the reducer leaves a stand-in, so that cases of one cause come out alike.
namespace torchrift::reducer {

/// The operator that this one is another name for, or the first of the optimizers or Fourier
/// transforms, which share most of their code. Null when there is none.
const Operator* plainer_relative(const Operator& op);

/// Those that could take the statement's place, each with the same result or destination.
std::vector<Statement> stand_ins_for(const Statement& statement, const Program& program);

bool is_stand_in(const Statement& statement);

}  // namespace torchrift::reducer
