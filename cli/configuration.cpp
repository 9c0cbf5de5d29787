#include "cli/configuration.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "support/error.h"
#include "support/toml.h"

namespace torchrift::cli {
namespace {

namespace fs = std::filesystem;

std::string word_of(const toml::node& value, const std::string& key) {
  if (const auto* text = value.as_string()) return text->get();
  if (const auto* flag = value.as_boolean()) return flag->get() ? "true" : "false";
  if (const auto* integer = value.as_integer()) return std::to_string(integer->get());
  if (const auto* real = value.as_floating_point()) return fmt::format("{}", real->get());
  reject(value, key + " must be a string, a number, true or false");
}

std::vector<std::string> words_of(const toml::node& value, const std::string& key) {
  if (!value.is_array()) return {word_of(value, key)};
  std::vector<std::string> words;
  for (const toml::node& item : *value.as_array()) words.push_back(word_of(item, key));
  if (words.empty()) reject(value, key + " is empty");
  return words;
}

/// A Python without a slash is a command's name.
bool is_path(const CLI::Option& option, const std::string& word) {
  return option.get_type_name().starts_with("FILE")
             ? !word.empty()
             : option.get_type_name() == "PATH" && word.find('/') != std::string::npos;
}

bool is_given(const CLI::App& app, const std::string& flag) {
  const CLI::Option* option = app.get_option_no_throw(flag);
  return option != nullptr && option->count() > 0;
}

}  // namespace

void apply_configuration(const fs::path& file, CLI::App& root, CLI::App& command) {
  static const std::set<std::string> kForAllCommands{"--db", "--python", "--torch",
                                                     "--suppressions"};
  static const std::set<std::string> kOnlyFlags{"--config", "--help", "--json"};
  const CLI::App* fuzz = root.get_subcommand("fuzz");
  const toml::table content = read_toml(file);
  const bool has_length = is_given(command, "--time") || is_given(command, "--cases");
  if (content.contains("time") && content.contains("cases"))
    reject(*content.get("cases"), "give time or cases, not both");
  std::set<std::string> seen;
  for (const auto& [name, value] : content) {
    const std::string key(name.str());
    std::string flag = "--" + key;
    std::ranges::replace(flag, '_', '-');
    if (fuzz->get_option_no_throw(flag) == nullptr || kOnlyFlags.contains(flag))
      reject(value, fmt::format("unknown key '{}'; the keys are the flags of `fuzz --help`", key));
    if (!seen.insert(flag).second) reject(value, key + " is given twice");
    CLI::Option* option = command.get_option_no_throw(flag);
    if (option == nullptr || (&command != fuzz && !kForAllCommands.contains(flag)) ||
        is_given(command, flag) || is_given(root, flag) ||
        (has_length && (flag == "--time" || flag == "--cases")))
      continue;
    const std::vector<std::string> words = words_of(value, key);
    try {
      for (const std::string& word : words)
        option->add_result(is_path(*option, word) ? (file.parent_path() / word).string() : word);
      option->run_callback();
    } catch (const std::runtime_error& error) {
      reject(value, error.what());
    }
  }
}

}  // namespace torchrift::cli
