#pragma once

#include <set>
#include <string>
#include <string_view>

#include "program/operator.h"

namespace torchrift {

/// Whether a statement of this entry calls the ATen operator `aten_name(op)`.
bool calls_aten(const Operator& op);

/// The ATen operators that the table has entries for.
std::set<std::string> aten_names_with_entries();

/// Why no program calls this ATen operator, if it has no entry. Empty when no reason is known:
/// its calls are then drawn from the target's schemas.
std::string_view reason_for_omitting(const std::string& name);

}  // namespace torchrift
