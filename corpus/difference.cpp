#include "corpus/difference.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace torchrift {
namespace {

/// The finding's tensor, or the stretch of it that was kept.
const Snapshot* tensor_in(const Observation& observation, const Finding& finding) {
  for (const Snapshot& snapshot : observation.snapshots) {
    const bool is_named = snapshot.name == finding.expression ||
                          snapshot.name.starts_with(finding.expression + std::string(kStretch));
    if (is_named && snapshot.step == finding.step && snapshot.has_elements() &&
        !snapshot.lacks_its_elements())
      return &snapshot;
  }
  return nullptr;
}

double distance(const Snapshot& first, const Snapshot& second, size_t index) {
  return distance(first.elements, second.elements, index);
}

}  // namespace

std::optional<TensorDifference> tensor_difference(const Finding& finding,
                                                  const ObservedPair& observed) {
  TensorDifference difference{tensor_in(observed.eager, finding),
                              tensor_in(observed.other, finding)};
  if (difference.eager == nullptr || difference.other == nullptr) return std::nullopt;
  const Snapshot& eager = *difference.eager;
  const Snapshot& other = *difference.other;
  if (eager.shape != other.shape) return difference;

  const Snapshot* exact = tensor_in(observed.float64, finding);
  if (exact != nullptr && exact->shape == eager.shape) difference.float64 = exact;
  for (size_t i = 0; i < eager.elements.size(); ++i) {
    if (distance(eager, other, i) > 0) difference.positions.push_back(i);
    if (difference.float64 == nullptr) continue;
    difference.eager_error = std::max(difference.eager_error, distance(eager, *exact, i));
    difference.other_error = std::max(difference.other_error, distance(other, *exact, i));
  }
  std::ranges::stable_sort(difference.positions, std::greater(),
                           [&](size_t i) { return distance(eager, other, i); });
  return difference;
}

}  // namespace torchrift
