#pragma once

#include <cstdint>
#include <vector>

#include "subjects/subject.h"

namespace torchrift {

/// libFuzzer tells 2^21 features apart, and takes eight for each counter.
inline constexpr uint32_t kFeatureCount = 1U << 18;

/// How often each of libFuzzer's counters has been hit, by this job or by the corpus.
class Reached {
 public:
  /// Returns those that are new, as counters.
  std::vector<uint32_t> add(const std::vector<uint32_t>& features);
  /// Makes them as common as can be.
  void exhaust(const std::vector<uint32_t>& features);
  [[nodiscard]] bool has(uint32_t feature) const { return hits_[feature % kFeatureCount] > 0; }
  /// See `Rarity`.
  [[nodiscard]] double rarity_of(uint32_t feature) const;
  /// From 0 to 1: how many of a program's own features are new, for what it will cost to run.
  [[nodiscard]] double novelty(const std::vector<uint32_t>& features) const;
  /// The same, where a rare feature counts a little too: most faults also need the right data.
  [[nodiscard]] double rarity(const std::vector<uint32_t>& features) const;

 private:
  std::vector<uint8_t> hits_ = std::vector<uint8_t>(kFeatureCount);
};

/// What cheap routes have seen is still new to those that generate code.
enum class Depth : uint8_t { Cheap, Codegen };

uint32_t hashed_feature(const std::string& feature, Depth depth);
std::vector<uint32_t> hashed_features(const std::vector<std::string>& features, Depth depth);
std::vector<uint32_t> hashed_features(const Subject& program, Depth depth);

}  // namespace torchrift
