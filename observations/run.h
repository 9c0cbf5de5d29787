#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "observations/observation.h"
#include "observations/verdict.h"

namespace torchrift {

/// A part of a run that is judged by itself: a call in a script, a backward pass, a flow's law, or
/// all of a generated program.
struct RunStep {
  /// With the line, what it is known by in another run.
  std::string label;
  int line = 0;
  /// In a script, the last stage that it goes through as written.
  std::string stage;
  /// Without its snapshots when there is a `reader`, so that a long run holds one step's at a time.
  Observation observation;
  std::function<std::vector<Snapshot>()> reader;
  /// Of all that the call could reach when it began.
  uint64_t inputs_digest = 0;

  // Only the reference's count.
  /// In place of each dtype's own.
  std::optional<Tolerance> tolerance;
  /// The tolerance already covers all rounding, so no reference is run.
  bool is_exact = false;
  /// Why a difference here would be what the user has asked for, or was warned of.
  std::string excuse;

  [[nodiscard]] Observation read() const {
    Observation whole = observation;
    if (reader) whole.snapshots = reader();
    return whole;
  }
};

/// A submodule that a run has called.
struct Submodule {
  /// Qualified, as in `named_modules`.
  std::string name;
  std::string type;
  /// The layer that calls it; empty at the top.
  std::string caller;
  /// As `file.py:line: code`.
  std::string place;
  /// All that it gets is the result of the caller's layer before it.
  bool follows = false;
};

struct Run {
  std::vector<RunStep> steps;
  /// What came of the whole; it has no snapshots.
  Observation ending;
  /// The line at which it raised, and those of the user's own checks that failed without ending it.
  std::set<int> failed_lines;
  /// When they were asked for, in the order of their first calls.
  std::vector<Submodule> layers;

  [[nodiscard]] bool returned() const { return ending.outcome == Outcome::Returned; }
};

using RunPtr = std::shared_ptr<const Run>;

/// A run of one step.
inline RunPtr run_of(Observation observation) {
  Run run{
      .ending = {.compiled_graphs = observation.compiled_graphs, .suspects = observation.suspects}};
  run.steps.push_back({.observation = std::move(observation)});
  return std::make_shared<Run>(std::move(run));
}

}  // namespace torchrift
