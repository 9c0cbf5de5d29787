#pragma once

#include <optional>

#include "observations/observation.h"
#include "observations/verdict.h"
#include "oracles/limits.h"
#include "oracles/references.h"

namespace torchrift {

/// What the other run has promised to keep of eager's.
struct Promises {
  bool autograd = true;
  /// Which tensors share storage, and which values are one object.
  bool aliasing = true;
  /// Tensors that have storages of their own in eager keep them.
  bool separate_storages = true;
  bool exception_types = true;
  bool python_types = true;
  /// It calls eager's kernels, so that a gross difference needs no reference to count.
  bool kernels = true;
  /// What it may decline.
  Demands demands;
  /// In place of each dtype's own.
  std::optional<Tolerance> tolerance;
};

/// Two runs of one step.
struct Comparison {
  const Observation& eager;
  const Observation& other;
  References& references;
  Promises promises;
};

/// Fails on the first difference that nothing explains. See docs/verdicts.md.
Verdict judge(const Comparison& runs);

/// Fails when one side raises, crashes, hangs or blows up and the other does not fail alike.
Verdict same_outcome(const Observation& eager, const Observation& other,
                     const Promises& promises = {});

/// Whether a value is left out on one side that the call has written to on the other.
bool needs_untouched_elements(const Observation& eager, const Observation& other);

/// Whether two runs have the same at this path, to the last bit.
bool is_identical(const Snapshot& a, const Snapshot& b);

/// The reason for a difference that no reference could be run for.
inline constexpr const char* kNoReferences = "it does not run under the numeric references";

/// The message of the symptom, when a gradient is None on one side and zeros on the other.
inline constexpr const char* kZerosForNone = "zeros for None";
inline constexpr const char* kNoneForZeros = "None for zeros";

/// Whether a result differs by more than a thousandth of its size, for whatever reason.
bool do_results_lie_far_apart(const Observation& eager, const Observation& other);

}  // namespace torchrift
