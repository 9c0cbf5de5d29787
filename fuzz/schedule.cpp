#include "fuzz/schedule.h"

#include <cmath>

namespace torchrift {

Costs& Costs::operator+=(const Costs& other) {
  cheap += other.cheap;
  codegen += other.codegen;
  triage += other.triage;
  return *this;
}

bool builds_packages(const Route* route) {
  constexpr double kDearSeconds = 10;
  return route->nominal_seconds >= kDearSeconds;
}

bool may_triage(const Costs& spent, double share) {
  return share > 0 && spent.triage <= share * (spent.cheap + spent.codegen + spent.triage);
}

double seconds_for_attempt(int64_t attempt) {
  constexpr double kFirstSeconds = 30;
  return kFirstSeconds * std::exp2(static_cast<double>(attempt - 1));
}

}  // namespace torchrift
