#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "observations/limit.h"
#include "observations/observation.h"
#include "program/dress.h"
#include "program/python/harness.h"

namespace torchrift {

/// What a route promises to keep of eager's behaviour. The rest is not held against it.
struct Terms {
  Reach reach = Reach::Compile;
  bool needs_module = false;
  bool keeps_autograd = true;
  bool keeps_aliasing = true;
  bool keeps_exception_types = true;
  /// It reads and writes the model's own state, also after a change from outside.
  bool follows_state = true;
  /// Later calls may pass other shapes; other strides, dtypes and numbers.
  bool takes_other_shapes = true;
  bool takes_other_arguments = true;
  /// It records what tensors do while the Python runs once, and nothing of the Python itself.
  bool records_one_run = false;
  /// Dynamo falls back to eager silently, so a run without a graph shows nothing.
  bool needs_a_graph = false;
  /// Errors with which it declines on purpose, each by a part of the traceback.
  std::vector<Limit> limits;
};

/// One way to run a program, to be compared with eager.
struct Route {
  std::string name;
  /// A fault belongs to the first stage that shows it.
  std::vector<std::string> builds_on;
  /// What a schedule by counts charges for a run.
  double nominal_seconds = 0.1;
  /// A Python module that the target must have; empty for none.
  std::string needs;
  /// The one family that it is for, which spells it. Empty for a route that runs any `Program`.
  std::string family;
  /// Captures a graph. The others compare one eager run with another, or with a law.
  bool compiles = true;
  /// Generates code: takes seconds for a program, fuses operators and has its own random numbers.
  bool generates_code = false;
  /// A campaign gives it one in so many of the programs that its kind of route gets.
  int64_t period = 1;
  /// A route that a campaign leaves out for a program which has passed on this one.
  std::string includes;
  /// Another vendor's compiler, which need not draw eager's random numbers.
  bool is_foreign = false;
  /// Both are for the options in program/options.h, and empty on a route for one family.
  std::function<Terms(const std::set<std::string>& options)> terms;
  std::function<python::Compilation(const python::Harness&)> spell;

  [[nodiscard]] bool runs_programs() const { return family.empty(); }
};

/// Each route comes after those that it builds on.
const std::vector<Route>& routes();

/// Starts the name of a route through any backend of `torch.compile`: its registered name, or
/// `module:function`, follows.
inline constexpr std::string_view kBackendPrefix = "backend:";

/// Throws UserError, listing the routes, for an unknown name.
const Route& route_named(const std::string& name);

/// `torch.compile` with a backend, given in Python; empty for Inductor.
Route compile_route(std::string name, const std::string& backend,
                    const std::set<std::string>& imports = {});
Route inference_route();
Route export_route();
Route aoti_route();
Route fx_route();
Route jit_route();
Route copy_route();

/// The reason to skip, when the run ended in one of the route's declared limits.
std::optional<std::string> declared_limit(const Terms& terms, const Observation& run);

/// The observation without the aliasing and the `requires_grad` that the terms leave open.
Observation within_terms(Observation observation, const Terms& terms);

}  // namespace torchrift
