#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace torchrift {

/// An option that sets one of the target's own switches, such as `inductor.inplace_buffers.off`.
struct Switch {
  /// "inductor", "dynamo" or "functorch".
  std::string owner;
  std::string setting;
  bool is_on = false;

  [[nodiscard]] std::string name() const { return owner + "." + setting; }
  [[nodiscard]] std::string option() const { return name() + (is_on ? ".on" : ".off"); }
  /// Whether it only chooses among ways to the same result, to judge by its name.
  [[nodiscard]] bool keeps_results() const;
};

/// Empty for any other option.
std::optional<Switch> switch_in(std::string_view option);

}  // namespace torchrift
