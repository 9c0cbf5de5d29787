#pragma once

#include <gmock/gmock.h>

#include <string>

#include "check/check.h"

namespace torchrift::test {

/// Sandboxed, with the real PyTorch.
inline ScriptWorker& script_worker() {
  static ScriptWorker worker({});
  return worker;
}

inline scripts::Report check(const std::string& script) {
  return scripts::check(script_worker(), script, [](const std::string&) {});
}

/// The verdict, stage and kind in one line, so that a failure shows the detail too.
inline testing::AssertionResult says(const scripts::Report& report, const std::string& expected) {
  std::string actual = std::string(name_of(report.result)) + " " + report.symptom.stage;
  if (report.result == scripts::Report::Result::Discrepancy)
    actual += " " + std::string(name_of(report.symptom.kind));
  if (actual.starts_with(expected)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << actual << ": " << report.detail << "\n" << report.traceback;
}

/// Defines `backend`, which gets `tanh` wrong by the given expression of `out`.
inline std::string with_faulty_backend(const std::string& wrong, const std::string& script) {
  return R"(import torch
def backend(graph, _):
    for node in graph.graph.find_nodes(op="call_method", target="tanh"):
        node.op, node.target = "call_function", wrong_tanh
    graph.recompile()
    return graph
def wrong_tanh(x):
    out = x.tanh()
    return )" +
         wrong + "\n" + script;
}

/// Valid, and Pyro 1.9.1 raises an AttributeError on it.
inline constexpr const char* kPlateBeforeSequentialSite = R"(
import pyro, torch
import pyro.distributions as dist
from pyro.infer import SVI, TraceEnum_ELBO

class Weather:
    def __init__(self, days):
        self.days = days

    def sites(self, infer):
        with pyro.plate("stations", 3):
            bias = pyro.sample("bias", dist.Normal(pyro.param("mean", torch.tensor(0.0)), 1.0))
        wet = [pyro.sample(f"wet_{d}", dist.Bernoulli(0.3), infer=infer) for d in range(self.days)]
        return bias, wet

    def model(self, rain):
        bias, wet = self.sites({})
        pyro.sample("rain", dist.Normal(sum(wet), 1.0), obs=rain)

    def guide(self, rain):
        self.sites({"enumerate": "sequential"})

weather = Weather(3)
svi = SVI(weather.model, weather.guide, pyro.optim.SGD({"lr": 0.1}), TraceEnum_ELBO())
for _ in range(5):
    print(svi.step(torch.tensor(1.5)))
)";

}  // namespace torchrift::test
