#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "subjects/tracing.h"

namespace torchrift {

/// Learns at which features this target's Dynamo gives up, since what it leaves to Python is no
/// test.
class Obstacles {
 public:
  void learn(const Tracing& tracing);
  [[nodiscard]] bool is_empty() const { return records_.empty(); }
  /// How likely a program with these features should be to get a turn. Never 0.
  [[nodiscard]] double chance_for(const std::vector<std::string>& features) const;

 private:
  struct Record {
    /// The features of one statement share the blame for it.
    double stops = 0;
    double passes = 0;
  };

  [[nodiscard]] double suspicion_of(const std::string& feature) const;

  std::unordered_map<std::string, Record> records_;
};

}  // namespace torchrift
