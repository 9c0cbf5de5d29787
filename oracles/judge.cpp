#include <algorithm>

#include "oracles/pairs.h"

namespace torchrift {
namespace {

Pairs pairs_of(const Observation& eager, const Observation& other) {
  const Index in_eager(eager);
  const Index in_other(other);
  Pairs pairs;
  for (const Snapshot& own : eager.snapshots) pairs.push_back({&own, in_other.counterpart(own)});
  // Any other value that eager lacks shows in its owner's length, keys or attributes.
  for (const Snapshot& extra : other.snapshots) {
    if (extra.role == Role::Gradient && in_eager.counterpart(extra) == nullptr)
      pairs.push_back({nullptr, &extra});
  }
  return pairs;
}

Verdict same_values(const Pairs& pairs, const Comparison& runs) {
  Verdict verdict;
  const auto fails = [&](Verdict next) { return keep_gravest(verdict, std::move(next)); };
  // The order names the symptom: a cause, such as aliasing, comes before the values that it spoils.
  if (fails(same_structure(pairs, runs))) return verdict;
  if (runs.promises.aliasing && fails(same_aliasing(pairs, runs.promises))) return verdict;
  if (fails(same_elements(Role::Input, pairs, runs))) return verdict;
  if (fails(same_elements(Role::Output, pairs, runs))) return verdict;
  if (runs.promises.autograd && fails(same_requires_grad(pairs))) return verdict;
  fails(same_elements(Role::Gradient, pairs, runs));
  return verdict;
}

}  // namespace

bool Pair::is_the_calls_doing() const {
  if (!has_both()) return !either().is_untouched;
  if (other->is_backends || (eager->is_untouched && other->is_untouched)) return false;
  // Reals drift apart by rounding from call to call, which the probes follow.
  return eager->before == other->before ||
         (eager->elements.are_real() && eager->before != 0 && other->before != 0) ||
         eager->lacks_its_elements() || other->lacks_its_elements();
}

Kind kind_for(Role role) {
  if (role == Role::Gradient) return Kind::Gradient;
  return role == Role::Input ? Kind::Mutation : Kind::Value;
}

bool keep_gravest(Verdict& verdict, Verdict next) {
  const bool is_graver = verdict.passed() || (verdict.is_sound() && !next.is_sound());
  if (!verdict.failed() && (next.failed() || is_graver)) verdict = std::move(next);
  return verdict.failed();
}

bool is_identical(const Snapshot& a, const Snapshot& b) {
  return a.type == b.type && a.text == b.text && a.same_as == b.same_as &&
         a.dtype_name == b.dtype_name && a.shape == b.shape && a.elements.has_same_bits(b.elements);
}

bool needs_untouched_elements(const Observation& eager, const Observation& other) {
  return std::ranges::any_of(pairs_of(eager, other), [](const Pair& pair) {
    return pair.has_both() && pair.is_the_calls_doing() &&
           (pair.eager->lacks_its_elements() || pair.other->lacks_its_elements());
  });
}

Verdict judge(const Comparison& runs) {
  Verdict outcome = same_outcome(runs.eager, runs.other, runs.promises);
  if (runs.eager.outcome != Outcome::Returned) return outcome;
  Pairs pairs = pairs_of(runs.eager, runs.other);
  if (outcome.passed()) return same_values(pairs, runs);
  if (runs.other.snapshots.empty()) return outcome;
  // The first difference decides, and a wrong value may have come before the error.
  std::erase_if(pairs, [last = runs.other.snapshots.back().step](const Pair& pair) {
    return pair.either().step > last || !pair.has_both();
  });
  const Verdict earlier = same_values(pairs, runs);
  return earlier.failed() ? earlier : outcome;
}

}  // namespace torchrift
