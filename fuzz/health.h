#pragma once

#include <map>

#include "executors/worker_client.h"
#include "observations/verdict.h"
#include "routes/routes.h"

/// Tells a broken machine from a faulty target.
namespace torchrift {

/// Runs a program that any PyTorch gets right, with a kernel that no cache holds. Throws UserError,
/// naming the cause, when the route cannot run it.
void require_working(Worker& worker, const Route& route, Toolchain toolchain = Toolchain::Stock);

/// Has a route checked whenever its errors surge.
class Watch {
 public:
  void note(Worker& worker, const Route& route, const Verdict& verdict);

 private:
  /// The errors in a row.
  std::map<const Route*, int> errors_;
};

}  // namespace torchrift
