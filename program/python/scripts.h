#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "program/program.h"
#include "program/python/harness.h"

/// Whole Python files for a program: for the worker, for a finding, and for `generate`.
namespace torchrift::python {

Harness harness_of(const Program& program);

/// The import lines, the standard library first.
std::string import_lines(const std::set<std::string>& modules);

/// Defines `main(observe)`, which plays the scenario and reports what is watched after each step.
std::string worker_module(const Program& program, const Compilation& compilation);

/// One comparison between the eager and the compiled run.
struct Check {
  enum class Aspect : uint8_t {
    Values,  ///< with shape and dtype
    Equality,
    RequiresGrad,
    Aliasing,    ///< whether `expression` and `second_expression` share storage
    Finishes,    ///< within `limit` seconds
    FitsMemory,  ///< of `limit` bytes
    Runs,
    RaisesAlike,
  };

  Aspect aspect = Aspect::Values;
  size_t step = 0;
  std::string expression;
  std::string second_expression;
  /// Both or neither; without them, `assert_close` uses its defaults.
  std::optional<double> rtol;
  std::optional<double> atol;
  bool equal_nan = false;
  /// To raise alike, the type need not match.
  bool any_exception = false;
  int64_t limit = 0;
  /// It is eager that crashes, hangs or raises.
  bool is_eager_only = false;
};

/// What `run` returns for a check; empty when it only has to run.
std::string checked_value(const Check& check);
/// Makes the check on these two calls. `between` prepares the compiled side.
Lines comparison(const std::string& eager, const Lines& between, const std::string& compiled,
                 const Check& check);
std::set<std::string> imports_for(const Check& check);

/// The shortest script that makes this one check, and exits non-zero when it fails.
std::string reproducer(const Program& program, const Compilation& compilation, const Check& check);

/// What a self-checking script compares besides values, and when it gives up.
struct Scrutiny {
  bool compares_aliasing = true;
  bool compares_requires_grad = true;
  /// Parts of the tracebacks with which the route declines a program.
  std::vector<std::string> declared_limits;
};

/// A script that makes all these checks of values.
std::string self_checking_script(const Program& program, const Compilation& compilation,
                                 const std::vector<Check>& checks, const Scrutiny& scrutiny);

}  // namespace torchrift::python
