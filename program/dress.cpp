#include "program/dress.h"

#include <algorithm>
#include <map>
#include <stdexcept>

namespace torchrift {

const std::vector<Dress>& dresses() {
  static const std::vector<Dress> kAll = [] {
    std::vector<Dress> all;
    for (const auto table :
         {access_dresses, block_dresses, container_dresses, function_dresses, module_dresses,
          protocol_dresses, statement_dresses, transform_dresses, extension_dresses})
      std::ranges::copy(table(), std::back_inserter(all));
    return all;
  }();
  return kAll;
}

const Dress* find_dress(std::string_view name) {
  static const auto kByName = [] {
    std::map<std::string_view, const Dress*> by_name;
    for (const Dress& dress : dresses()) by_name.emplace(dress.name, &dress);
    return by_name;
  }();
  const auto found = kByName.find(name);
  return found == kByName.end() ? nullptr : found->second;
}

const Dress& dress_named(std::string_view name) {
  const Dress* dress = find_dress(name);
  if (dress == nullptr) throw std::invalid_argument("unknown dress " + std::string(name));
  return *dress;
}

}  // namespace torchrift
