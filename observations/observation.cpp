#include "observations/observation.h"

#include <fmt/format.h>

#include <algorithm>

namespace torchrift {
namespace {

constexpr size_t kStretchLength = 4096;

Snapshot stretch_of(Snapshot snapshot, size_t position) {
  const size_t size = snapshot.elements.size();
  const size_t first = position < size ? position / kStretchLength * kStretchLength : 0;
  const size_t count = std::min(kStretchLength, size - first);
  snapshot.elements = snapshot.elements.part(first, count);
  if (count == size) return snapshot;
  snapshot.name += fmt::format("{}{}:{}]", kStretch, first, first + count);
  snapshot.shape = {static_cast<int64_t>(count)};
  return snapshot;
}

}  // namespace

const Snapshot* Observation::counterpart(const Snapshot& snapshot) const {
  for (const Snapshot& own : snapshots) {
    if (own.step == snapshot.step && own.name == snapshot.name) return &own;
  }
  return nullptr;
}

Index::Index(const Observation& observation) {
  for (const Snapshot& snapshot : observation.snapshots)
    by_path_.insert({{snapshot.step, snapshot.name}, &snapshot});
}

const Snapshot* Index::counterpart(const Snapshot& snapshot) const {
  const auto found = by_path_.find({snapshot.step, snapshot.name});
  return found == by_path_.end() ? nullptr : found->second;
}

Observation excerpt(const Observation& whole, size_t step, const std::vector<std::string>& names,
                    size_t position) {
  Observation part{
      .outcome = whole.outcome, .failure = whole.failure, .compiled_graphs = whole.compiled_graphs};
  for (const std::string& name : names) {
    if (const Snapshot* found = whole.counterpart({.step = step, .name = name}))
      part.snapshots.push_back(stretch_of(*found, position));
  }
  return part;
}

}  // namespace torchrift
