#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "observations/run.h"
#include "program/source/notes.h"
#include "support/channel.h"
#include "trial/runnable.h"

namespace torchrift {

/// In place of a stage: nothing is compiled.
inline constexpr const char* kEager = "eager";
/// The last stage, so a run of it is the script as written.
inline constexpr const char* kAsWritten = "pyro";

/// How to run a user's script once.
struct ScriptRequest {
  /// The last stage that is real; what comes after it is replaced. Empty for a run that nothing
  /// watches.
  std::string stage;
  /// Which run of a trial it is.
  Request purpose;
  /// For an eager run outside a trial: "notes", "cut-out", "tests", "layers" or "laws".
  std::string instrument;
  /// Ends the run after this step.
  int last_step = -1;
  int seed = 0;
  int64_t seconds = 0;
  /// For a campaign's worker, which otherwise has the quick one.
  bool has_stock_toolchain = false;

  auto operator<=>(const ScriptRequest&) const = default;
};

/// A line of the user's. `file` is empty for the script itself.
struct ScriptPlace {
  std::string file;
  int line = 0;
  std::string text;
};

/// A test that a script defines, and the statements that run it alone.
struct ScriptTest {
  std::string name;
  std::string call;
};

/// Each step is one call of a compiled thing, one backward pass, or one call of a tracer or of
/// Pyro's inference.
struct ScriptRun : Run {
  /// Where it raised.
  ScriptPlace place;
  /// Of all that it compiled, as written.
  std::vector<std::string> stages;
  std::vector<std::string> warnings;
  double seconds = 0;
  /// The end of what it printed.
  std::string output;

  // From the instruments.
  std::vector<std::string> cut_outs;
  std::vector<std::string> operators;
  source::Notes notes;
  std::vector<ScriptTest> tests;
  /// Those besides PyTorch whose code the cut-out call has run.
  std::vector<std::string> libraries;
  /// The claims of "laws", or what one of torchrift's own scripts has left.
  Json facts;
  /// An eager run has made a flow's transform.
  bool uses_flows = false;
};

}  // namespace torchrift
