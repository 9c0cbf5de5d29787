#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "program/value.h"

namespace torchrift {

struct Operator;

/// Where an input's elements come from. Each is one line of Python, the same on every run.
enum class Fill : uint8_t {
  Arange,    ///< 0, 1, 2, ...; for bool, whether that is odd
  Full,      ///< (value)
  Integers,  ///< (seed, low, high), with `high` excluded
  Normal,    ///< (seed)
  Values,    ///< every element, in row-major order; the only fill of a number
};

struct Input {
  ValueId id;
  Type type;
  Fill fill = Fill::Arange;
  List arguments;
  bool requires_grad = false;
  /// The last two dimensions lie transposed in memory.
  bool is_column_major = false;
  /// For state, the dress through which it is kept and read. Empty for an argument.
  std::string access;
  /// The region that keeps state.
  size_t home = 0;

  [[nodiscard]] bool is_state() const { return !access.empty(); }
  bool operator==(const Input&) const = default;
};

struct Keyword {
  std::string name;
  Argument value;
  bool operator==(const Keyword&) const = default;
};

enum class Form : uint8_t {
  Plain,    ///< defines `result`
  InPlace,  ///< writes to the first argument
  Out,      ///< writes to the keyword `out`
};

struct Statement {
  const Operator* op = nullptr;
  Form form = Form::Plain;
  List arguments;
  std::vector<Keyword> keywords;
  /// Which result to keep, when the operator returns several.
  std::optional<int64_t> element;
  /// Only in the plain form. The type is the one at the first call.
  ValueId result;
  Type type;
  /// The innermost region that it lies in.
  size_t region = 0;

  [[nodiscard]] bool writes() const { return form != Form::Plain; }
  /// The tensor written to. Requires `writes()`.
  [[nodiscard]] ValueId destination() const;
  [[nodiscard]] const Argument* keyword(std::string_view name) const;
  bool operator==(const Statement&) const = default;
};

using Block = std::vector<Statement>;

/// A run of statements, and the dress that spells it: a module, a function, a `with` block.
/// Regions nest. The first is the whole body, and each comes after its parent.
struct Region {
  std::string dress = "function";
  /// For a module, further methods of its class and at most one wrapper.
  std::vector<std::string> trims;
  size_t parent = 0;

  bool operator==(const Region&) const = default;
};

/// Calls the function. Its results and all inputs are observed.
struct Call {
  bool operator==(const Call&) const = default;
};

/// Backpropagates from the last call's results, each element with a weight from 1 to `kMostWeight`
/// that the result's position seeds. The inputs' gradients are observed.
struct Backward {
  /// Small whole numbers keep an exact gradient exact.
  static constexpr int64_t kMostWeight = 8;

  /// All weights are 1. That reads better, but gives `softmax` or a norm a gradient of zero.
  bool is_from_sum = false;

  bool operator==(const Backward&) const = default;
};

/// Builds all arguments anew, with every dimension of size `from` at size `to`.
struct Resize {
  int64_t from = 0;
  int64_t to = 0;
  bool operator==(const Resize&) const = default;
};

/// Gives a number input another value.
struct SetNumber {
  ValueId input;
  Argument value;
  bool operator==(const SetNumber&) const = default;
};

/// Another change between two calls.
struct Change {
  enum class What : uint8_t {
    Strides,   ///< builds all arguments anew, column-major
    DType,     ///< builds all arguments anew, with float32 and float64 swapped
    Rebind,    ///< gives the state `input` a new tensor, full of twos
    Optimize,  ///< a step of SGD, at `kLearningRate`
    Load,      ///< `load_state_dict`, with every value doubled
    Data,      ///< builds all arguments anew, with other elements
    Restart,   ///< `torch.compiler.reset()`, so that the next call meets the caches on disk
  };
  What what = What::Strides;
  ValueId input;

  bool operator==(const Change&) const = default;
};

using Step = std::variant<Call, Backward, Resize, SetNumber, Change>;

/// The input that a step assigns to, or null.
const ValueId* assigned_input(const Step& step);

/// Names from program/options.h. Each route reads those that it knows.
using CompileOptions = std::set<std::string>;

/// One function, the data it gets, and what is done with it. Only `body` is ever compiled. Its
/// parameters are implicit: whichever results of `setup` and inputs, other than state, it uses.
struct Program {
  std::string family;
  CompileOptions options;
  /// Eager is meant to raise: in the last statement, or on reading missing state.
  bool is_wrong = false;
  /// LibTorch crashes, hangs or fails an internal assert: in the last statement, or in backward.
  bool is_fatal = false;
  std::vector<Region> regions{Region{}};
  std::vector<Input> inputs;
  /// Runs eagerly before the call. Makes arguments that are strided or alias each other.
  Block setup;
  Block body;
  std::vector<ValueId> results;
  std::vector<Step> scenario{Call{}};

  [[nodiscard]] const Input* find_input(ValueId id) const;
  /// The statement in `setup` or `body` that defines `id`, or null.
  [[nodiscard]] const Statement* find_definition(ValueId id) const;
  [[nodiscard]] const Type& type_of(ValueId id) const;
  /// In order of definition.
  [[nodiscard]] std::vector<ValueId> parameters() const;
  [[nodiscard]] ValueId unused_id() const;
  [[nodiscard]] bool is_state(ValueId id) const;
  [[nodiscard]] bool has_step(Change::What what) const;

  template <class Kind>
  [[nodiscard]] bool has_step() const {
    for (const Step& step : scenario) {
      if (std::holds_alternative<Kind>(step)) return true;
    }
    return false;
  }

  bool operator==(const Program&) const = default;
};

/// Calls `visit` on every argument that is not a list, inside lists and keywords too.
template <class StatementType, class Visit>
void for_each_leaf(StatementType& statement, const Visit& visit) {
  const auto walk = [&](const auto& self, auto& argument) -> void {
    if (auto* list = argument.template as<List>()) {
      for (auto& item : *list) self(self, item);
    } else {
      visit(argument);
    }
  };
  for (auto& argument : statement.arguments) walk(walk, argument);
  for (auto& keyword : statement.keywords) walk(walk, keyword.value);
}

/// The values that a statement uses, in Python's order of evaluation, with repeats.
std::vector<ValueId> operands_of(const Statement& statement);

bool has_autograd(const Program& program);
bool uses_half_precision(const Program& program);
bool uses_randomness(const Program& program);
/// Whether an operator or a dress computes what the built-in executor cannot.
bool is_for_target(const Program& program);
/// Whether it makes a Python number or a size of a tensor's elements.
bool reads_data(const Program& program, const Statement& statement);
bool reads_data(const Program& program);
/// Whether two parameters are made from the same input.
bool has_aliased_parameters(const Program& program);
/// Whether running it twice, or not at all, could be noticed.
bool has_effects(const Statement& statement);
/// Whether it rebinds a name, where other writes change a tensor.
bool assigns(const Statement& statement);
/// Whether it assigns to state, or may write to a tensor that is state.
bool may_change_state(const Program& program);
/// Whether a statement gives this state another value.
bool is_assigned(const Program& program, ValueId id);

/// The seed that is set before each call of a function that draws random numbers.
inline constexpr int kCallSeed = 0;
inline constexpr double kLearningRate = 0.5;

}  // namespace torchrift
