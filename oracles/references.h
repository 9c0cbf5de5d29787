#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>

#include "observations/observation.h"

namespace torchrift {

/// A run that stands in for another correct implementation: it moves each inexact value by so many
/// ulps, all in one direction or each at random, with its number as the seed.
struct Probe {
  size_t number = 0;
  double ulps = 0;

  /// 0 for at random, which shows the most and so comes first.
  [[nodiscard]] int direction() const {
    if (number == 1) return 1;
    return number == 2 ? -1 : 0;
  }

  auto operator<=>(const Probe&) const = default;
};

/// A tie or a threshold flips in only some probes.
inline constexpr size_t kProbes = 16;
/// Where no value can jump, one in each direction shows all that there is.
inline constexpr size_t kProbesOfContinuous = 3;
inline constexpr double kProbeUlps = 2;

/// The runs that tell a fault from rounding. Each is made when an oracle first asks for it.
class References {
 public:
  /// One that the instrument has seen.
  struct Reference {
    explicit Reference(Observation seen) : observation(std::move(seen)), index(observation) {}
    Reference(const Reference&) = delete;
    Reference& operator=(const Reference&) = delete;

    Observation observation;
    Index index;
  };

  /// Gives the probe's run, and without a probe the run in float64. Empty when the run does not
  /// get to the step.
  using Source = std::function<std::optional<Observation>(std::optional<Probe>)>;

  /// Without a source there are none.
  explicit References(Source source = nullptr, size_t probe_count = kProbes)
      : source_(std::move(source)), probe_count_(source_ ? probe_count : 0) {}

  /// For a result that is known exactly, and so is its own reference.
  static References of_exact(const Observation& result) {
    return References([&result](std::optional<Probe>) { return result; }, 1);
  }

  [[nodiscard]] size_t probe_count() const { return probe_count_; }

  /// These are null for a run that is missing.
  const Reference* float64() { return get(std::nullopt); }
  const Reference* probe(size_t number) { return get(Probe{number, kProbeUlps}); }
  /// A probe that moves nothing: it shows what the instrument itself does to a result.
  const Reference* control() { return get(Probe{}); }

 private:
  const Reference* get(std::optional<Probe> probe) {
    const auto [entry, is_new] = runs_.try_emplace(probe);
    if (is_new && source_) {
      if (std::optional<Observation> run = source_(probe)) entry->second.emplace(std::move(*run));
    }
    return entry->second ? &*entry->second : nullptr;
  }

  Source source_;
  size_t probe_count_;
  std::map<std::optional<Probe>, std::optional<Reference>> runs_;
};

}  // namespace torchrift
