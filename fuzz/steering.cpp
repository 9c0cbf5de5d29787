#include "fuzz/steering.h"

#include <algorithm>

#include "routes/routes.h"
#include "subjects/essentials.h"
#include "support/text.h"
#include "triage/cause.h"

namespace torchrift {
namespace {

constexpr double kSteeredShare = 0.85;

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
  if (causes.empty() || program.is_wrong_on_purpose() ||
      !Rng(stable_hash(program.text())).chance(kSteeredShare))
    return nullptr;
  const Essentials parts = all_parts_of(program);
  SubjectPtr steered;
  for (const Avoided& cause : causes) {
    if (!has_all(parts, cause.essentials) || !shows_on(cause, route)) continue;
    const Subject& so_far = steered ? *steered : program;
    if (!so_far.lies_in(cause.essentials)) continue;
    if (SubjectPtr rest = so_far.without(cause.essentials)) steered = std::move(rest);
  }
  return steered;
}

}  // namespace torchrift
