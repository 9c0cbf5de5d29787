#pragma once

#include <cstdint>

#include "executors/builtin/dispatch.h"
#include "oracles/references.h"
#include "support/rng.h"

namespace torchrift::builtin {

/// Applies a probe to statements, as the runtime applies one to the operators that it sees.
class Noise {
 public:
  explicit Noise(Probe probe) : probe_(probe), rng_(probe.number) {}

  void disturb_input(const at::Tensor& input);
  /// The statement with its inexact scalars moved: they may be rounded to any float type first.
  Statement disturb_scalars(Statement statement, const Values& values);
  /// Whether the statement's operands are short numbers. Ask before it runs, since it may write.
  static bool has_short_operands(const Statement& statement, const Values& values);
  /// Moves the result in place, and its gradient when that comes. This object must outlive both.
  void disturb_result(const Statement& statement, const Values& values, bool had_short_operands,
                      const at::Tensor& result);

 private:
  double direction();
  void move(const at::Tensor& whole, bool also_by_ulps_of_one, double growth = 1);

  Probe probe_;
  Rng rng_;
};

}  // namespace torchrift::builtin
