#include "fuzz/steering.h"

#include <algorithm>

#include "routes/routes.h"
#include "subjects/essentials.h"
#include "support/text.h"
#include "triage/cause.h"

namespace torchrift {
namespace {

/// Programs that keep a known cause may meet its neighbours, and each costs a triage.
double share_that_keeps(const Avoided& cause) {
  constexpr double kLeast = 0.02;
  constexpr double kMost = 0.15;
  constexpr double kCasesAtMost = 3;
  return std::max(kLeast,
                  kMost * kCasesAtMost / std::max(kCasesAtMost, static_cast<double>(cause.cases)));
}

bool shows_on(const Avoided& cause, const Route& route) {
  if (cause.stage == route.name || cause.stage == kEagerStage) return true;
  for (const auto& [name, result] : cause.stages) {
    if (name == route.name && (result == "agrees" || result == "differs"))
      return result == "differs";
  }
  return std::ranges::any_of(
      route.builds_on, [&](const std::string& name) { return shows_on(cause, route_named(name)); });
}

}  // namespace

SubjectPtr steered_away(const Subject& program, const Route& route,
                        const std::vector<Avoided>& causes) {
  if (causes.empty() || program.is_wrong_on_purpose()) return nullptr;
  const uint64_t seed = stable_hash(program.text());
  const Essentials parts = all_parts_of(program);
  SubjectPtr steered;
  for (const Avoided& cause : causes) {
    if (!has_all(parts, cause.essentials) || !shows_on(cause, route)) continue;
    if (!Rng(seed).chance(1 - share_that_keeps(cause))) continue;
    const Subject& so_far = steered ? *steered : program;
    if (!so_far.lies_in(cause.essentials)) continue;
    if (SubjectPtr rest = so_far.without(cause.essentials)) steered = std::move(rest);
  }
  return steered;
}

}  // namespace torchrift
