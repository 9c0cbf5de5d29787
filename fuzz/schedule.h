#pragma once

#include <cstdint>

#include "routes/routes.h"

namespace torchrift {

/// Seconds spent, measured or nominal, on each kind of work.
struct Costs {
  double cheap = 0;
  double codegen = 0;
  double triage = 0;

  Costs& operator+=(const Costs& other);
};

/// To a family for one program, or else a hang would shut it out for minutes.
inline constexpr double kMostSecondsCharged = 5;

/// One run of it takes as long as a dozen of any other route.
bool builds_packages(const Route* route);

/// Whether triage is within its share of all work so far.
bool may_triage(const Costs& spent, double share);

/// When a reduction goes back in the queue, with its progress. Each attempt gets twice the time of
/// the one before, so that a slow case holds up nothing at first and still finishes in the end.
double seconds_for_attempt(int64_t attempt);

}  // namespace torchrift
