#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <string>

namespace torchrift {

/// Throws UserError, naming the file and the line.
toml::table read_toml(const std::filesystem::path& file);
/// "FILE, line N".
std::string place_of(const toml::node& node);
[[noreturn]] void reject(const toml::node& where, const std::string& problem);

}  // namespace torchrift
