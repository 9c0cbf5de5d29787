#pragma once

#include <functional>
#include <map>
#include <string>

#include "observations/target.h"
#include "program/python/harness.h"
#include "support/channel.h"
#include "support/files.h"
#include "trial/runnable.h"

namespace torchrift {

/// A function or a module that lives in the caller's own process, with its arguments.
class ModelRunnable : public Runnable {
 public:
  /// Hands a request to runtime/torchrift_runtime/models.py, and returns its reply.
  using Runner = std::function<Json(const Json& request)>;

  /// `facts` is what that file tells of the model.
  ModelRunnable(const Json& facts, Runner runner);

  std::optional<Verdict> declined_by(const Route& route) override;
  Terms terms(const Route& route) override;
  RunPtr run(const Route& route, const Request& request) override;
  std::vector<Submodule> layers(const Route& route, int calls) override;

 private:
  python::Harness harness_;
  Target target_;
  Runner runner_;
  TemporaryFolder folder_;
  /// By the request. Routes with the same terms share their references.
  std::map<std::string, RunPtr> references_;
};

/// Those that take a model, each after the ones that it builds on.
std::vector<const Route*> model_routes(const std::vector<std::string>& names);

}  // namespace torchrift
