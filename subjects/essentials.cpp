#include "subjects/essentials.h"

#include <algorithm>

namespace torchrift {

bool has_all(const Essentials& parts, const Essentials& needed) {
  const auto is_present = [&](const std::string& essential) {
    return std::ranges::any_of(parts.operators,
                               [&](const std::string& token) { return covers(token, essential); });
  };
  return std::ranges::all_of(needed.operators, is_present) &&
         std::ranges::includes(parts.traits, needed.traits);
}

bool covers(const std::string& token, const std::string& essential) {
  const auto name = [](const std::string& text) { return text.substr(0, text.find('(')); };
  if (name(token) != name(essential)) return false;
  for (size_t start = name(essential).size() + 1; start < essential.size();) {
    const size_t end = essential.find_first_of(",)", start);
    if (token.find(essential.substr(start, end - start), name(token).size()) == std::string::npos)
      return false;
    start = end + 2;
  }
  return true;
}

Trait trait_of_option(const std::string& option) {
  return option == "dynamic" || option == "mark_dynamic" ? Trait::DynamicShapes
                                                         : Trait::option(option);
}

}  // namespace torchrift
