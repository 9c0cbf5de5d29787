#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace torchrift {

struct CampaignSettings {
  /// Exactly one of the two is above 0. A campaign of so many cases never reads the clock.
  double seconds = 0;
  int64_t cases = 0;
  uint64_t seed = 0;
  int64_t jobs = 1;
  std::vector<std::string> families;
  std::vector<std::string> routes;
  /// The user's own, as `/path/file.py:function`. Empty for generated ones.
  std::string model;
  /// Every program has one of these operators.
  std::vector<std::string> focus;
  /// The Python that the target is a change of; empty for none.
  std::string base;
  /// Empty for torchrift's own.
  std::string python;
  /// The greatest share of the work that goes to reduction.
  double reduce_share = 0.5;
  /// For one run of one program.
  int64_t timeout_seconds = 120;
  int64_t memory_mib = 4096;
  /// For the compile caches of all jobs together.
  int64_t cache_mib = 2048;
  bool uses_cuda = false;
  /// Whether it first runs the stored reproducers, and whether in the sandbox.
  bool replays = true;
  bool is_sandboxed = true;
  /// Off only to measure what libFuzzer's feedback is worth.
  bool uses_feedback = true;

  [[nodiscard]] bool is_counted() const { return cases > 0; }
};

}  // namespace torchrift
