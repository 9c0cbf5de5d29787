#pragma once

#include <utility>
#include <vector>

#include "program/operator.h"
#include "support/rng.h"

namespace torchrift::generators {

/// No tensor gets more elements than this, but in a large program, and none a higher rank.
inline constexpr int64_t kMostElements = 2048;
inline constexpr int64_t kHighestRank = 5;

/// The distributions of data and operators. Each program draws its own, so that it dwells on a few
/// dtypes, sizes and kinds of operator instead of thinly mixing all (swarm testing).
class Policy {
 public:
  explicit Policy(Rng& rng);

  /// Small tensors of the most usual dtypes, and nothing else that is drawn for a whole program.
  void keep_plain();

  [[nodiscard]] DType dtype(Rng& rng, Domain domain = Domain::Any) const;
  [[nodiscard]] Shape shape(Rng& rng, int64_t least_rank, int64_t greatest_rank) const;
  /// With a dimension that fills some vectors and leaves a tail.
  [[nodiscard]] Shape ragged_shape(Rng& rng) const;
  /// With a dimension near a size at which kernels split their work.
  [[nodiscard]] Shape large_shape(Rng& rng) const;
  /// Without an id.
  [[nodiscard]] Input input(Rng& rng, const Type& type) const;
  [[nodiscard]] Category category(Rng& rng) const { return rng.weighted(categories_); }

  bool wants_gradients;
  /// Otherwise a statement that computes a NaN or an infinity is drawn again: those swallow faults.
  bool allows_non_finite;
  bool computes_numbers;
  /// Its inputs may hold the limits of their dtypes, so it takes only operators that mind none.
  bool has_extremes;

 private:
  /// Whole numbers compare exactly.
  bool prefers_whole_numbers_;
  std::vector<DType> dtypes_;
  Shape sizes_;
  std::vector<std::pair<Category, double>> categories_;
};

/// An operator that has this form and passes the filter, by weight; null when there is none.
const Operator* draw_operator(Rng& rng, Form form,
                              const std::function<bool(const Operator&)>& filter);
const Operator* draw_operator(Rng& rng, Form form, Category category);

}  // namespace torchrift::generators
