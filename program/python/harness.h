#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "program/python/fill.h"

namespace torchrift::python {

/// What a route must know to spell itself for a function or a module, of any IR.
struct Harness {
  struct Argument {
    std::string name;
    /// Empty for a number.
    std::vector<int64_t> shape;
    bool is_tensor = true;
    /// For export, where it is known: the dims that may change.
    std::optional<std::vector<size_t>> dynamic_dims;
  };

  /// The variable that holds it.
  std::string callee = "f";
  bool is_module = false;
  std::vector<Argument> arguments;
  /// From program/options.h.
  std::set<std::string> options;
  /// Not generated, so it may return any container.
  bool is_users = false;
  /// Further arguments of `torch.compile`.
  std::string more_settings;
  bool uses_randomness = false;
  /// Makes fused code round half-precision intermediates as eager does.
  bool emulates_precision_casts = false;
  /// As in `Definitions`.
  Lines compiled_members;
  Lines graph_edits;
  /// How a caller reads the model's state. Empty when no wrapper can stand in for the model.
  std::optional<Lines> state_reads;

  [[nodiscard]] bool has(const char* option) const { return options.contains(option); }
};

/// How the callee is turned into the function under test. The default is the eager run.
struct Compilation {
  /// Such as `torch.compile(f)`. Empty for the callee itself.
  std::string expression;
  /// What comes before that, once the callee and the arguments are built.
  Lines lines;
  /// The modules to import besides torch.
  std::set<std::string> imports;
  /// The context in which a backward pass runs; empty for none.
  std::string around_backward;
  /// Code at the top of the script that defines `device`, and makes it the default. Mostly empty.
  std::string choice_of_device;
};

}  // namespace torchrift::python
