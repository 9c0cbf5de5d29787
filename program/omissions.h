#pragma once

#include <string>
#include <string_view>

namespace torchrift {

/// Why the table has no entry for this ATen operator.
std::string_view reason_for_omitting(const std::string& name);

}  // namespace torchrift
