#pragma once

#include <vector>

#include "oracles/oracles.h"

/// The oracles behind `judge`.
namespace torchrift {

/// One path in both runs. Either side is null when only the other has it.
struct Pair {
  const Snapshot* eager = nullptr;
  const Snapshot* other = nullptr;

  [[nodiscard]] const Snapshot& either() const { return eager != nullptr ? *eager : *other; }
  [[nodiscard]] bool has_both() const { return eager != nullptr && other != nullptr; }
  /// False for state that the call has not written, or that differed before it.
  [[nodiscard]] bool is_the_calls_doing() const;
};

using Pairs = std::vector<Pair>;

/// The kind of a wrong value in this role.
Kind kind_for(Role role);

/// Keeps the first failure, else the first skip. Returns whether that is a failure.
bool keep_gravest(Verdict& verdict, Verdict next);

/// Fails when a value is missing, or has another type, text, identity, shape or dtype.
Verdict same_structure(const Pairs& pairs, const Comparison& runs);
/// Fails when two tensors share storage on one side and not on the other.
Verdict same_aliasing(const Pairs& pairs, const Promises& promises);
Verdict same_requires_grad(const Pairs& pairs);
/// Fails when the elements of a value in this role differ by more than rounding explains.
Verdict same_elements(Role role, const Pairs& pairs, const Comparison& runs);

}  // namespace torchrift
