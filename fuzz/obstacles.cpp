#include "fuzz/obstacles.h"

#include <algorithm>

namespace torchrift {
namespace {

/// What is assumed of a feature before its first use: so many uses, of which this share stopped.
constexpr double kPriorUses = 0.5;
constexpr double kPriorShare = 0.05;
/// Below this share a feature is as good as any.
constexpr double kHarmlessShare = 0.15;
constexpr double kHopelessShare = 0.6;
constexpr double kLeastChance = 0.03;

}  // namespace

double Obstacles::suspicion_of(const std::string& feature) const {
  const auto found = records_.find(feature);
  const Record record = found == records_.end() ? Record{} : found->second;
  return (record.stops + kPriorUses * kPriorShare) / (record.stops + record.passes + kPriorUses);
}

void Obstacles::learn(const Tracing& tracing) {
  for (const std::string& feature : tracing.passing) ++records_[feature].passes;
  double total = 0;
  for (const std::string& feature : tracing.stopping) total += suspicion_of(feature);
  for (const std::string& feature : tracing.stopping) {
    const double blame = suspicion_of(feature) / total;
    records_[feature].stops += blame;
  }
}

double Obstacles::chance_for(const std::vector<std::string>& features) const {
  double chance = 1;
  for (const std::string& feature : features) {
    const double hope =
        (kHopelessShare - suspicion_of(feature)) / (kHopelessShare - kHarmlessShare);
    chance *= std::clamp(hope, kLeastChance, 1.0);
  }
  return chance;
}

}  // namespace torchrift
