#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "observations/observation.h"
#include "observations/verdict.h"

/// The errors that are no finding: PyTorch or Pyro declines on purpose, or the machine fails.
namespace torchrift {

/// What a run has asked for that PyTorch may decline.
enum class Demand : uint8_t {
  Anything,
  WholeGraph,
  MarkedSizes,
  /// Sizes and numbers that depend on data stay in the graph; and one such size is 1.
  OpenSizes,
  OpenSizeOfOne,
  CudaGraphs,
  /// Products may not go to ATen.
  Templates,
  Interpreter,
  /// The user's function stands in for an operator.
  Kernel,
  Export,
  Onnx,
  Fx,
  FxOfDistributions,
  TorchScript,
  Scripting,
  /// These three are for code that torchrift has not written, and so has not kept within bounds.
  UsersCode,
  UsersExport,
  UsersTorchScript,
};

using Demands = std::set<Demand>;

/// `Refused` or `Broken`, with the error as its evidence. Empty for an error that counts.
std::optional<Verdict> declared_limit(const Failure& failure, const Demands& demands = {});

/// For a script that must tell by itself: a part of the traceback of each.
std::vector<std::string> limit_texts(const Demands& demands);

}  // namespace torchrift
