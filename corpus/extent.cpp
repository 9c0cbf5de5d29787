#include "corpus/extent.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>

#include "support/text.h"

namespace torchrift {

Facets Extent::excluded(const Facets& facets) const {
  Facets both;
  std::ranges::set_intersection(facets, passes, std::inserter(both, both.end()));
  return both;
}

void to_json(Json& json, const Extent& extent) {
  json = nullptr;
  if (!extent.is_measured && extent.beside.empty()) return;
  json = {{"own", extent.own},
          {"fails", extent.fails},
          {"passes", extent.passes},
          {"beside", extent.beside}};
}

void from_json(const Json& json, Extent& extent) {
  extent = {};
  if (json.is_null()) return;
  extent = {true, json.at("own"), json.at("fails"), json.at("passes"), json.at("beside")};
}

std::string described(const Facets& facets) {
  std::string text;
  std::string_view last_aspect;
  for (const std::string_view facet : facets) {
    const std::string_view aspect = facet.substr(0, facet.find('=') + 1);
    text += aspect == last_aspect ? fmt::format(", {}", facet.substr(aspect.size()))
                                  : fmt::format("{}{}", text.empty() ? "" : "; ", facet);
    last_aspect = aspect;
  }
  return text;
}

std::string id_of(const std::string& signature) {
  const uint64_t hash = stable_hash(signature);
  return fmt::format("{:010x}", (hash ^ (hash >> 40)) & 0xffffffffff);
}

std::string signature_outside(const std::string& signature, const Facets& excluded) {
  return fmt::format("{}|{}", signature, fmt::join(excluded, ", "));
}

}  // namespace torchrift
