#pragma once

#include "executors/builtin/dispatch.h"

namespace torchrift::builtin {

/// Whether the statement keeps the contract of its operator's entry, which must have one.
bool keeps_contract(const Statement& statement, const Values& values);

}  // namespace torchrift::builtin
