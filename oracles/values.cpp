#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

#include "oracles/noise.h"
#include "oracles/pairs.h"

namespace torchrift {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

bool is_whole(double value) { return value == std::trunc(value); }

std::string format_element(const Snapshot& snapshot, size_t index) {
  if (!snapshot.elements.are_real()) return std::to_string(snapshot.elements.integer(index));
  return fmt::format("{:.{}g}", snapshot.elements[index],
                     snapshot.dtype_name == "float64" ? 16 : 8);
}

/// The elements of one value on both sides.
class Gap {
 public:
  Gap(const Snapshot& eager, const Snapshot& other, const Comparison& runs)
      : eager_(eager),
        other_(other),
        runs_(runs),
        tolerance_(runs.promises.tolerance.value_or(default_tolerance(eager))) {}

  Verdict judge() {
    if (eager_.elements.has_same_bits(other_.elements)) return Verdict::pass();
    bool has_unequal_whole = false;
    const bool is_outside = any([&](size_t i) {
      const double gap = at(i);
      if (gap == 0) return false;
      has_unequal_whole |= is_whole(eager_.elements[i]) && is_whole(other_.elements[i]);
      return !is_within(tolerance_, gap, i);
    });
    if (is_outside) return judge_outside();
    return has_unequal_whole && !runs_.promises.tolerance ? judge_whole() : Verdict::pass();
  }

 private:
  [[nodiscard]] double at(size_t i) const { return distance(eager_.elements, other_.elements, i); }

  [[nodiscard]] bool is_within(Tolerance tolerance, double gap, size_t i) const {
    return gap == 0 ||
           (gap < kInfinity &&
            gap <= tolerance.absolute + tolerance.relative * std::abs(eager_.elements[i]));
  }

  bool any(const auto& test) const {
    return std::ranges::any_of(std::views::iota(size_t{0}, eager_.elements.size()), test);
  }

  /// Where nothing is rounded, 1000001 is not 1000000, whatever the tolerance says.
  [[nodiscard]] Verdict judge_whole() const {
    Noise noise(eager_, runs_.references);
    while (noise.total().is_zero() && noise.take_probe()) {
    }
    if (!noise.total().is_zero() || !noise.has_probes() || noise.refusal() || is_open(noise))
      return Verdict::pass();
    return wrong([&](size_t i) { return at(i) > 0; }, {});
  }

  /// PyTorch leaves a gradient open when a NaN or an infinity lies on its way.
  [[nodiscard]] bool is_open(const Noise& noise) const {
    return eager_.role == Role::Gradient &&
           (noise.saw_non_finite() || !eager_.elements.are_finite());
  }

  [[nodiscard]] bool is_as_near_as_eager(const Snapshot* exact, const Spread& wide,
                                         size_t i) const {
    if (exact == nullptr) return false;
    return distance(eager_.elements, exact->elements, i) == kInfinity ||
           distance(other_.elements, exact->elements, i) <= kMargin * wide.at(eager_.elements[i]);
  }

  [[nodiscard]] bool is_within(const Spread& spread, size_t i) const {
    const double gap = at(i);
    return gap <= kMargin * spread.at(eager_.elements[i]) ||
           (gap == kInfinity && spread.crosses_infinity);
  }

  [[nodiscard]] Verdict judge_outside() const {
    Noise noise(eager_, runs_.references);
    while (true) {
      if (noise.refusal()) return *noise.refusal();
      if (is_open(noise)) return Verdict::excused("gradient through a NaN or an infinity");
      const Snapshot* exact = noise.exact();
      const Spread wide = noise.from_float64();
      const Spread total = noise.total();
      const auto is_far = [&](size_t i) {
        return !is_within(tolerance_, at(i), i) && !is_as_near_as_eager(exact, wide, i);
      };
      const auto is_wrong = [&](size_t i) { return is_far(i) && !is_within(total, i); };
      if (!any(is_far)) return Verdict::excused("no further from float64 than eager");
      if (!any(is_wrong))
        return Verdict::excused(noise.reason().empty() ? "ill-conditioned" : noise.reason());
      if (noise.take_probe()) continue;
      const auto is_gross = [&](size_t i) { return at(i) > noise.plain_bound(); };
      if (noise.has_probes() || (runs_.promises.kernels && any(is_gross)))
        return wrong(is_wrong, total);
      return Verdict::not_tried(kNoReferences);
    }
  }

  [[nodiscard]] std::optional<Tolerance> tolerance_to_show(size_t worst,
                                                           const Spread& noise) const {
    const Tolerance usual = default_tolerance(eager_);
    if (is_within(usual, at(worst), worst)) return Tolerance{};
    const double needed = kMargin * noise.at(eager_.elements[worst]);
    if (needed <= usual.absolute) return std::nullopt;
    const bool has_larger_elements = needed < kMargin * noise.absolute;
    return Tolerance{std::max(usual.relative, has_larger_elements ? kMargin * noise.relative : 0),
                     needed};
  }

  Verdict wrong(const auto& is_wrong, const Spread& noise) const {
    size_t count = 0;
    size_t worst = 0;
    for (size_t i = 0; i < eager_.elements.size(); ++i) {
      if (is_wrong(i) && (count++ == 0 || at(i) > at(worst))) worst = i;
    }
    const bool is_number = !eager_.type.empty() && eager_.shape.empty();
    const std::string where = is_number ? "differs: it"
                                        : fmt::format("differs in {} of {} elements; element {}",
                                                      count, eager_.elements.size(), worst);
    return Verdict::fail(
        {.kind = kind_for(eager_.role)},
        {.step = eager_.step,
         .name = eager_.name,
         .position = worst,
         .tolerance = tolerance_to_show(worst, noise),
         .eager_has_nan = eager_.elements.has_nan(),
         .detail = fmt::format("{} {} is {} in eager and {} compiled", eager_.name, where,
                               format_element(eager_, worst), format_element(other_, worst))});
  }

  const Snapshot& eager_;
  const Snapshot& other_;
  const Comparison& runs_;
  Tolerance tolerance_;
};

/// None stands for zeros, except to an optimizer: it decays a weight whose gradient is zero.
Verdict judge_lone_gradient(const Pair& pair, const Comparison& runs) {
  const Snapshot& present = pair.either();
  const Elements& elements = present.elements;
  const bool is_zero = std::ranges::none_of(std::views::iota(size_t{0}, elements.size()),
                                            [&](size_t i) { return std::abs(elements[i]) > 0; });
  const auto fail = [&](const char* message, const char* how) {
    return Verdict::fail({.kind = Kind::Gradient, .message = message},
                         {.step = present.step,
                          .name = present.name,
                          .detail = fmt::format("{} is {}", present.name, how)});
  };
  if (is_zero && present.is_optimized && !elements.empty() && elements.are_finite()) {
    return pair.eager == nullptr
               ? fail(kZerosForNone,
                      "None in eager and zeros compiled, which an optimizer steps on")
               : fail(kNoneForZeros, "zeros in eager and None compiled, which an optimizer skips");
  }
  if (pair.eager == nullptr)
    return is_zero ? Verdict::pass() : fail("", "None in eager and not zero compiled");
  Snapshot zeros = present;
  zeros.elements = Elements(std::vector<double>(elements.size()));
  return Gap(present, zeros, runs).judge();
}

}  // namespace

bool do_results_lie_far_apart(const Observation& eager, const Observation& other) {
  // Of the greatest element. A difference below this matters to nobody.
  constexpr double kFar = 1e-3;
  const Index in_other(other);
  return std::ranges::any_of(eager.snapshots, [&](const Snapshot& own) {
    const Snapshot* theirs = own.role == Role::Output ? in_other.counterpart(own) : nullptr;
    if (theirs == nullptr || theirs->elements.size() != own.elements.size()) return false;
    double greatest = 0;
    double gap = 0;
    for (size_t i = 0; i < own.elements.size(); ++i) {
      if (std::isfinite(own.elements[i])) greatest = std::max(greatest, std::abs(own.elements[i]));
      gap = std::max(gap, distance(own.elements, theirs->elements, i));
    }
    return gap > kFar * greatest;
  });
}

Verdict same_elements(Role role, const Pairs& pairs, const Comparison& runs) {
  Verdict verdict;
  for (const Pair& pair : pairs) {
    const Snapshot& either = pair.either();
    if (either.role != role || !either.has_elements() || !pair.is_the_calls_doing()) continue;
    if (pair.has_both()) {
      if (pair.eager->elements.size() != pair.other->elements.size()) continue;
      if (keep_gravest(verdict, Gap(*pair.eager, *pair.other, runs).judge())) break;
    } else if (role == Role::Gradient && runs.promises.autograd && !either.is_optional) {
      if (keep_gravest(verdict, judge_lone_gradient(pair, runs))) break;
    }
  }
  return verdict;
}

}  // namespace torchrift
