#include "fuzz/reached.h"

#include <algorithm>

#include "support/text.h"

namespace torchrift {
namespace {

/// A run costs about as much as this many features more than it has.
constexpr double kFixedCost = 10;
constexpr uint8_t kCommon = 20;

}  // namespace

std::vector<uint32_t> Reached::add(const std::vector<uint32_t>& features) {
  std::vector<uint32_t> found;
  for (const uint32_t feature : features) {
    if (!has(feature)) found.push_back(feature % kFeatureCount);
    uint8_t& hits = hits_[feature % kFeatureCount];
    if (hits < kCommon) ++hits;
  }
  return found;
}

void Reached::exhaust(const std::vector<uint32_t>& features) {
  for (const uint32_t feature : features) hits_[feature % kFeatureCount] = kCommon;
}

double Reached::rarity_of(uint32_t feature) const {
  const int hits = hits_[feature % kFeatureCount];
  return hits < kCommon ? 1.0 / (1 + 2 * hits) : 0;
}

double Reached::rarity(const std::vector<uint32_t>& features) const {
  double total = 0;
  for (const uint32_t feature : features) total += rarity_of(feature);
  return total / (static_cast<double>(features.size()) + kFixedCost);
}

double Reached::novelty(const std::vector<uint32_t>& features) const {
  const auto unseen =
      std::ranges::count_if(features, [&](uint32_t feature) { return !has(feature); });
  return static_cast<double>(unseen) / (static_cast<double>(features.size()) + kFixedCost);
}

uint32_t hashed_feature(const std::string& feature, Depth depth) {
  return stable_hash(depth == Depth::Codegen ? "codegen " + feature : feature);
}

std::vector<uint32_t> hashed_features(const std::vector<std::string>& features, Depth depth) {
  std::vector<uint32_t> hashes;
  hashes.reserve(features.size());
  for (const std::string& feature : features) hashes.push_back(hashed_feature(feature, depth));
  return hashes;
}

std::vector<uint32_t> hashed_features(const Subject& program, Depth depth) {
  return hashed_features(program.features(), depth);
}

}  // namespace torchrift
