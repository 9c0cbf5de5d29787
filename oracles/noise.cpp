#include "oracles/noise.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace torchrift {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
/// An element's error counts in full for those that are at most this many times smaller.
constexpr double kReach = 1000;
constexpr double kPlainUlps = 64;
constexpr double kPlainShare = 1.0 / 16;

double plain_bound_of(const Snapshot& snapshot) {
  if (!snapshot.elements.are_real()) return 0;
  double greatest = 0;
  for (size_t i = 0; i < snapshot.elements.size(); ++i) {
    const double size = std::abs(snapshot.elements[i]);
    if (size < kInfinity) greatest = std::max(greatest, size);
  }
  const double ulp = epsilon(parse_dtype(snapshot.dtype_name).value_or(DType::BFloat16));
  return std::min(kPlainUlps * ulp, kPlainShare) * greatest + default_tolerance(snapshot).absolute;
}

}  // namespace

Tolerance default_tolerance(const Snapshot& snapshot) {
  const std::string& dtype = snapshot.dtype_name;
  if (dtype == "float16") return {1e-3, 1e-5};
  if (dtype == "bfloat16") return {1.6e-2, 1e-5};
  if (dtype == "float32") return {1.3e-6, 1e-5};
  if (dtype == "float64") return {1e-7, 1e-7};
  return {};
}

void Spread::add(const Snapshot& eager, const Snapshot& moved) {
  const Elements& own = eager.elements;
  if (moved.shape != eager.shape || moved.elements.size() != own.size()) {
    is_unbounded = true;
    return;
  }
  if (own.has_same_bits(moved.elements)) return;
  for (size_t i = 0; i < own.size(); ++i) {
    const double gap = distance(own, moved.elements, i);
    if (gap == kInfinity) {
      crosses_infinity = true;
    } else if (gap > 0) {
      absolute = std::max(absolute, gap);
      relative = std::max(relative, gap / std::max(std::abs(own[i]), 1.0));
    }
  }
  is_unbounded |= !own.are_real() && !is_zero();
}

void Spread::add(const Spread& other) {
  absolute = std::max(absolute, other.absolute);
  relative = std::max(relative, other.relative);
  crosses_infinity |= other.crosses_infinity;
  is_unbounded |= other.is_unbounded;
}

double Spread::at(double value) const {
  if (is_unbounded) return kInfinity;
  if (!std::isfinite(value)) return absolute;
  return std::min(absolute, kReach * relative * std::max(std::abs(value), 1.0));
}

Noise::Noise(const Snapshot& eager, References& references)
    : eager_(eager), references_(references), plain_bound_(plain_bound_of(eager)) {
  // No instrument sees NumPy's arithmetic.
  if (eager.type == "ndarray") moved_ = {.absolute = plain_bound_ / kMargin, .relative = 1};
  exact_ = value_in(references.float64());
  if (exact_ != nullptr) wide_.add(eager, *exact_);
  if (exact_ != nullptr && exact_->elements.size() != eager.elements.size()) exact_ = nullptr;
}

const Snapshot* Noise::value_in(const References::Reference* run) {
  if (run == nullptr) return nullptr;
  const Observation& seen = run->observation;
  saw_non_finite_ |= seen.saw_non_finite;
  if (seen.outcome == Outcome::Returned) return run->index.counterpart(eager_);
  if (refusal_) return nullptr;
  if (!seen.hazards.empty()) {
    refusal_ = Verdict::excused(seen.hazards[0]);
  } else if (does_control_reproduce_eager()) {
    refusal_ = Verdict::not_tried("rounding decides whether it raises");
  }
  return nullptr;
}

bool Noise::is_plain(const Spread& spread) const {
  return spread.absolute <= plain_bound_ && !spread.crosses_infinity && !spread.is_unbounded;
}

bool Noise::does_control_reproduce_eager() {
  const References::Reference* control = references_.control();
  if (control == nullptr || control->observation.outcome != Outcome::Returned) return false;
  const Snapshot* same = control->index.counterpart(eager_);
  if (same == nullptr) return false;
  Spread spread;
  spread.add(eager_, *same);
  // The control may be another build of PyTorch, which rounds in its own way.
  return is_plain(spread) || (!spread.is_unbounded && !spread.crosses_infinity &&
                              kMargin * spread.absolute <= moved_.absolute);
}

bool Noise::take_probe() {
  if (taken_ >= references_.probe_count()) return false;
  const References::Reference* run = references_.probe(taken_++);
  const Snapshot* moved = value_in(run);
  if (moved == nullptr) return true;
  const bool was_plain = is_plain(moved_);
  moved_.add(eager_, *moved);
  has_probes_ = true;
  reason_ = reason_for_moving(run->observation);
  if (was_plain && !is_plain(moved_) && !does_control_reproduce_eager()) {
    // It is the instrument that moves the value, and not rounding.
    moved_ = {};
    has_probes_ = false;
    taken_ = references_.probe_count();
  }
  return true;
}

const Snapshot* Noise::exact() const {
  const bool do_probes_agree =
      moved_.is_unbounded || (!wide_.is_unbounded && wide_.absolute <= kMargin * moved_.absolute &&
                              (moved_.crosses_infinity || !wide_.crosses_infinity));
  // An overflow is rounding too, and no probe undoes it.
  return is_plain(wide_) || do_probes_agree || saw_non_finite_ ? exact_ : nullptr;
}

Spread Noise::total() const {
  Spread both = from_float64();
  both.add(moved_);
  return both;
}

std::string reason_for_moving(const Observation& probe) {
  return probe.hazards.empty() ? "ill-conditioned" : probe.hazards[0];
}

std::optional<Tolerance> tolerance_for_rounding(const Snapshot& eager, References& references) {
  Noise noise(eager, references);
  while (noise.take_probe()) {
  }
  const Spread total = noise.total();
  const bool is_open =
      noise.refusal() || total.is_unbounded || total.crosses_infinity || noise.exact() == nullptr ||
      (eager.role == Role::Gradient && (noise.saw_non_finite() || !eager.elements.are_finite()));
  const Tolerance usual = default_tolerance(eager);
  const double needed = is_open ? kInfinity : kMargin * total.absolute;
  if (needed <= usual.absolute) return std::nullopt;
  return Tolerance{usual.relative, needed};
}

}  // namespace torchrift
