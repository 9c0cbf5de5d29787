#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "observations/observation.h"
#include "oracles/references.h"
#include "program/program.h"

namespace torchrift::builtin {

inline constexpr int64_t kMostListed = 4096;

/// Why a statement, or a program, has no result to compare.
struct Refusal {
  std::string reason;
  /// PyTorch would return something, but promises nothing about it. Otherwise it raises.
  bool is_unspecified = false;
  /// It crashes, hangs or fails an internal assert, which is a fault of its own.
  bool is_fatal = false;
};

struct Arithmetic {
  /// Every float is a float64.
  bool float64 = false;
  std::optional<Probe> probe;
};

struct Mode {
  bool without_grad = false;
  bool with_autocast = false;
};

/// Runs statements one at a time on LibTorch, with autograd, and keeps their values. After a
/// refusal nothing has changed, unless a write failed half way. No ATen type shows here: its
/// headers take long to compile.
class Machine {
 public:
  explicit Machine(Arithmetic arithmetic = {});
  ~Machine();

  [[nodiscard]] std::optional<Refusal> define(const Input& input);
  [[nodiscard]] std::optional<Refusal> execute(const Statement& statement, Mode mode = {});
  /// Seeds the random generator, as the emitted Python does before a call.
  void begin_call();
  /// Backpropagates from those that require a gradient.
  [[nodiscard]] std::optional<Refusal> backward(const std::vector<ValueId>& results,
                                                Backward backward);

  /// A step of SGD, if it has a gradient.
  std::optional<Refusal> descend(ValueId id);
  [[nodiscard]] std::optional<Refusal> double_in_place(const std::vector<ValueId>& ids);

  /// The present type: `t_` and its kin change it.
  [[nodiscard]] Type type_of(ValueId id) const;
  [[nodiscard]] bool requires_grad(ValueId id) const;
  [[nodiscard]] bool shares_storage(ValueId first, ValueId second) const;
  [[nodiscard]] bool is_finite(ValueId id) const;
  /// An input of the same type that holds the present elements; or others, where they are complex
  /// or over `kMostListed`.
  [[nodiscard]] Input as_input(ValueId id) const;
  /// Without step, role and name.
  [[nodiscard]] Snapshot snapshot(ValueId id) const;
  [[nodiscard]] std::optional<Snapshot> gradient(ValueId id) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// The version of the LibTorch that runs statements, such as "2.14.1".
std::string libtorch_version();

}  // namespace torchrift::builtin
