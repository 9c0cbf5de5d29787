#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

/// Releases of PyTorch from conda-forge, each in an environment that is made once and kept.
namespace torchrift::releases {

/// Gets a line about once a second. It may throw, to stop the work.
using Progress = std::function<void(const std::string&)>;

/// As `2.8.0`.
bool is_version(const std::string& text);

/// Its interpreter. Throws UserError when it cannot be installed, and then leaves nothing.
std::string python_of(const std::string& version, const Progress& progress);

/// The last of each series from 2.0 on, the oldest first.
std::vector<std::string> available(const Progress& progress);

struct Installed {
  std::string version;
  std::filesystem::path python;
};

/// The oldest first.
std::vector<Installed> installed();
/// Throws UserError for one that is not installed.
void remove(const std::string& version);

}  // namespace torchrift::releases
