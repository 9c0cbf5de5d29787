#pragma once

#include <optional>
#include <string>

#include "observations/verdict.h"
#include "oracles/references.h"

/// How far rounding can move a value, as the references show it.
namespace torchrift {

/// How many times larger than rounding a difference must be. Probes only sample that rounding.
inline constexpr double kMargin = 4;

/// That of `torch.testing.assert_close`.
Tolerance default_tolerance(const Snapshot& snapshot);

/// How far other runs lie from eager. The figures are for the whole tensor, since a few probes can
/// miss one element's near-tie but rarely all of them.
struct Spread {
  /// Of the elements that are finite on both sides: the greatest distance, and the greatest
  /// relative one.
  double absolute = 0;
  double relative = 0;
  /// An element is finite on one side only.
  bool crosses_infinity = false;
  /// An index or a truth value has flipped, or the shape has changed: it may be anything.
  bool is_unbounded = false;

  void add(const Snapshot& eager, const Snapshot& moved);
  void add(const Spread& other);

  [[nodiscard]] bool is_zero() const { return absolute == 0 && !crosses_infinity && !is_unbounded; }
  /// What it allows an element of this value. A huge element's error says nothing of a small one.
  [[nodiscard]] double at(double value) const;
};

/// The references' account of one value. It takes in one run after another, so that a difference
/// costs only the runs that it needs.
class Noise {
 public:
  /// Starts with the run in float64.
  Noise(const Snapshot& eager, References& references);

  /// False once there are no more.
  bool take_probe();

  /// The value in float64; null while nothing shows that it differs from eager's only by rounding.
  [[nodiscard]] const Snapshot* exact() const;
  [[nodiscard]] Spread from_float64() const { return exact() != nullptr ? wide_ : Spread{}; }
  [[nodiscard]] Spread total() const;

  /// No rounding but that of a few operations in a row gets this far.
  [[nodiscard]] double plain_bound() const { return plain_bound_; }
  [[nodiscard]] bool has_probes() const { return has_probes_; }
  [[nodiscard]] bool saw_non_finite() const { return saw_non_finite_; }
  /// Set when rounding or a hazard decides whether there is a result at all.
  [[nodiscard]] const std::optional<Verdict>& refusal() const { return refusal_; }
  /// Why the probes have moved it.
  [[nodiscard]] const std::string& reason() const { return reason_; }

 private:
  const Snapshot* value_in(const References::Reference* run);
  [[nodiscard]] bool is_plain(const Spread& spread) const;
  bool does_control_reproduce_eager();

  const Snapshot& eager_;
  References& references_;
  double plain_bound_;
  const Snapshot* exact_ = nullptr;
  Spread wide_;
  Spread moved_;
  size_t taken_ = 0;
  bool has_probes_ = false;
  bool saw_non_finite_ = false;
  std::optional<Verdict> refusal_;
  std::string reason_;
};

/// A hazard that the probe has met, or else that the value is ill-conditioned.
std::string reason_for_moving(const Observation& probe);

/// For a script that checks itself: whether the default of `assert_close` allows all that rounding
/// can do to this tensor, and if not, a tolerance that does. Its `absolute` is infinite when none
/// does, or PyTorch leaves the value open.
std::optional<Tolerance> tolerance_for_rounding(const Snapshot& eager, References& references);

}  // namespace torchrift
