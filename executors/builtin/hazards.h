#pragma once

#include <optional>

#include "executors/builtin/dispatch.h"
#include "program/hazard.h"

namespace torchrift::builtin {

/// Why PyTorch does not specify this statement's result on these values, if it does not.
std::optional<Hazard> find_hazard(const Statement& statement, const Values& values);

/// Whether two positions of the tensor are one element of its storage.
bool overlaps_itself(const at::Tensor& tensor);

}  // namespace torchrift::builtin
