#include "support/version.h"

#include <algorithm>

#include "support/pattern.h"

namespace torchrift {

std::array<int, 3> numbers_of_version(const std::string& version) {
  static const Pattern kNumber(R"(\d{1,6})");
  std::array<int, 3> numbers{};
  const std::vector<Pattern::Groups> found = kNumber.search_all(version);
  for (size_t i = 0; i < std::min(found.size(), numbers.size()); ++i)
    numbers.at(i) = std::stoi(found[i][0]);
  return numbers;
}

bool is_older(const std::string& first, const std::string& second) {
  return numbers_of_version(first) < numbers_of_version(second);
}

}  // namespace torchrift
