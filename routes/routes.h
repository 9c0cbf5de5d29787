#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "oracles/limits.h"
#include "program/dress.h"
#include "program/python/harness.h"

namespace torchrift {

/// What a route promises to keep of eager's behaviour. The rest is not held against it.
struct Terms {
  Reach reach = Reach::Compile;
  bool needs_module = false;
  bool keeps_autograd = true;
  bool keeps_aliasing = true;
  /// It may compute siblings as one batch, and give its slices.
  bool batches_siblings = false;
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
  /// What it asks of PyTorch that may be declined.
  Demands demands;
  /// What its spelling uses that an older target may lack: see routes/capabilities.h.
  std::vector<std::string> needs;
  /// The names of the target's own switches that it sets.
  std::vector<std::string> switches;
};

/// One way to run a program, to be compared with eager.
struct Route {
  std::string name;
  /// A fault belongs to the first stage that shows it.
  std::vector<std::string> builds_on;
  /// What a schedule by counts charges for a run.
  double nominal_seconds = 0.1;
  /// A Python module or a capability that the target must have; empty for none.
  std::string needs;
  /// It needs packages that most targets lack. To name it there is an error.
  bool is_optional = false;
  /// The one family that it is for, which spells it. Empty for a route that runs any `Program`.
  std::string family;
  /// Captures a graph. The others compare one eager run with another, or with a law.
  bool compiles = true;
  /// Generates code: takes seconds for a program, fuses operators and has its own random numbers.
  bool generates_code = false;
  /// A campaign gives it one in so many of the programs that its kind of route gets.
  int64_t period = 1;
  /// Routes that a campaign leaves out for a program which has passed on this one.
  std::set<std::string> spares;
  /// Another vendor's compiler, which need not draw eager's random numbers.
  bool is_foreign = false;
  /// How a user's script is taken up to this stage.
  struct InScripts {
    /// A run of one stage has the earlier ones real too. 0 when scripts have no such stage.
    int order = 0;
    /// The stage that stands in for this one in an earlier run; empty for eager.
    std::string lowers_to;
    /// Its name for `torch.compile`.
    std::string backend;
  };
  InScripts in_scripts;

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

/// The stage of a crash, a hang or an internal assertion in the plain run. No campaign names it,
/// since every program takes it.
inline constexpr const char* kEagerStage = "eager";

/// Throws UserError, listing the routes, for an unknown name.
const Route& route_named(const std::string& name);

/// `torch.compile` with a backend, given in Python; empty for Inductor.
Route compile_route(std::string name, const std::string& backend,
                    const std::set<std::string>& imports = {});
Route triton_route();
Route inference_route();
Route export_route();
Route aoti_route();
Route onnx_route();
Route fx_route();
Route jit_route();
Route copy_route();

/// The routes that users' scripts are told apart by, in their order. Two are theirs alone:
/// "backend" is any other than PyTorch's own, and "pyro" all of Pyro's inference.
const std::vector<const Route*>& script_stages();

/// Throws std::out_of_range for a name that is none of those.
const Route& stage_named(const std::string& name);

/// For code that torchrift has not written: it may ask for anything that the route can decline.
Terms terms_for_users_code(const Route& route);

}  // namespace torchrift
