#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "program/value.h"

namespace torchrift {

/// An argument of a statement that is about to run.
struct Operand {
  /// As it is written.
  Argument argument;
  /// Of a tensor.
  Shape shape;
  DType dtype = DType::Bool;
  bool is_contiguous = false;
  bool requires_grad = false;
  /// A tensor's elements in row-major order, a list's numbers, or the number itself.
  std::vector<double> numbers;

  [[nodiscard]] double real() const { return numbers.at(0); }
  [[nodiscard]] int64_t integer() const { return static_cast<int64_t>(real()); }
  [[nodiscard]] Shape integers() const { return {numbers.begin(), numbers.end()}; }
  /// Whether all its numbers are in [low, high).
  [[nodiscard]] bool lies_in(double low, double high) const {
    for (const double number : numbers) {
      if (!(number >= low && number < high)) return false;
    }
    return true;
  }
};

/// The positional arguments, and then the keywords.
using Operands = std::vector<Operand>;

/// The call whose results an operator of a backward pass takes.
struct Forward {
  /// A result of that call, and the position at which it is passed.
  struct Saved {
    int64_t element = 0;
    size_t position = 0;
  };

  /// An entry's name; empty when there is no such call.
  std::string name;
  /// Its arguments. It may read no operand's `numbers`, which a draft lacks.
  std::function<List(const Operands&)> arguments;
  std::vector<Saved> saved;
};

/// What a kernel takes on trust from its caller. Mutation and reduction change sizes, data and
/// literals freely, so the built-in executor refuses a statement that breaks its entry's contract.
/// Each also asks that the first tensor be of the entry's domain, and that the float tensors have
/// elements and one dtype.
struct Contract {
  /// The first argument must have the type of its first result. The generator supplies that
  /// gradient and the saved results, wherever the entry's parameters give None.
  Forward forward;
  /// May be null. Reading past the end of a shape or a list counts as false.
  std::function<bool(const Operands&)> holds;
};

}  // namespace torchrift
