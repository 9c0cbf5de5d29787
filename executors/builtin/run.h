#pragma once

#include <optional>

#include "executors/builtin/machine.h"
#include "observations/observation.h"
#include "program/program.h"

namespace torchrift::builtin {

struct Run {
  /// When set, the observation ends where the program was refused.
  std::optional<Refusal> refusal;
  /// In the program that was run; null when no statement was refused.
  const Statement* refused = nullptr;
  Observation observation;
};

/// Plays the whole scenario, and observes what the emitted Python observes.
Run run(const Program& program, Arithmetic arithmetic = {});

/// What becomes of a program when a step after its first call is refused.
enum class RefusedStep : uint8_t {
  Rejects,
  Cut,  ///< the scenario ends before it
};

/// The program with its dresses fitted, its types inferred and its values renumbered. Empty when it
/// raises, when its result is unspecified, or when it returns something other than tensors. One
/// that is wrong on purpose must raise instead. One that is fatal is kept, up to there.
std::optional<Program> validated(Program program, RefusedStep refused_step = RefusedStep::Rejects);

/// The probe's run, and without a probe the run in float64.
Observation reference_for(const Program& program, std::optional<Probe> probe);

/// Whether a tensor whose shape may depend on data has a dimension of size 1, in any call.
bool has_an_open_size_of_one(const Program& program);

/// Whether the function writes to an argument or to state, or to a view of one.
bool writes_to_an_input(const Program& program);

/// An input that holds what `id` holds just after its definition, in the first call. Empty
/// when the run ends before that.
std::optional<Input> recorded_input(const Program& program, ValueId id);

}  // namespace torchrift::builtin
