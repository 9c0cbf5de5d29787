#pragma once

#include <vector>

#include "program/program.h"

namespace torchrift::builtin {
class Machine;
}  // namespace torchrift::builtin

namespace torchrift::generators {

class Builder;

/// A call that the target's eager has accepted. The statement has its result's type, and its
/// operands are numbered by their places in `operands`.
struct AcceptedCall {
  Statement statement;
  std::vector<Type> operands;
};

/// From now on this process's `tensor` programs draw on these calls, and on no earlier ones.
void offer(std::vector<AcceptedCall> calls);

/// Whether the statement is an offered call, on operands of its types. A mutant may not be.
bool is_offered(const Statement& statement, const builtin::Machine& machine);

/// Now and then adds an offered call. With none on offer it draws no random number.
bool maybe_add_offered_call(Builder& builder);

}  // namespace torchrift::generators
