#pragma once

#include <optional>
#include <string>
#include <vector>

#include "observations/run.h"
#include "support/channel.h"

namespace torchrift {

/// What came of holding a user's flow to the laws.
struct LawReport {
  struct Breach {
    /// The name of the law's route.
    std::string law;
    std::string layer;
    std::string type;
    /// Whether the class is the user's, and not a library's.
    bool is_users = false;
    /// Where a script has made the layer; 0 when unknown.
    int line = 0;
    /// Python that fails for it at the end of that script; empty when there is none.
    std::string assertion;
    Symptom symptom;
    std::string detail;
  };

  /// The first, in the order of the layers.
  std::optional<Breach> breach;
  /// How many laws of layers were tried, and hold.
  int held = 0;
  std::vector<std::string> not_compared;
};

/// Judges what runtime/torchrift_runtime/flows/laws.py has observed.
LawReport judge_laws(const Json& claims);

}  // namespace torchrift
