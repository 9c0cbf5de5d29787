#pragma once

#include <map>
#include <string>

namespace torchrift {

/// The system under test.
struct Target {
  std::string python;
  std::string python_version;
  std::string torch_version;
  /// The C++ compiler that Inductor takes, with its version; empty when there is none.
  std::string compiler;
  bool has_line_coverage = false;
  /// Empty without Pyro.
  std::string pyro_version;
  /// Whether it has each of those in runtime/torchrift_runtime/target.py. The database keeps none.
  std::map<std::string, bool> capabilities;
  /// Its compiler's settings that are on or off, with their defaults. The database keeps none.
  std::map<std::string, bool> switches;

  /// What has not been probed counts as there.
  [[nodiscard]] bool lacks(const std::string& capability) const {
    const auto probed = capabilities.find(capability);
    return probed != capabilities.end() && !probed->second;
  }
};

}  // namespace torchrift
