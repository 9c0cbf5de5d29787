#include <gmock/gmock.h>

#include "support/error.h"
#include "tests/scripts/helpers.h"

namespace torchrift::scripts {
namespace {

using test::check;
using test::says;
using test::with_faulty_backend;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr const char* kCall = "torch.compile(lambda x: x.tanh(), backend=backend)(torch.rand(3))\n";

TEST(Check, SeesEachKindOfSilentFault) {
  for (const auto& [wrong, kind] :
       std::vector<std::pair<std::string, std::string>>{{"out * 1.001", "value"},
                                                        {"out[None]", "shape"},
                                                        {"out.double()", "dtype"},
                                                        {"x.copy_(out)", "aliasing"},
                                                        {"x.copy_(out).clone()", "mutation"}}) {
    const Report report = check(with_faulty_backend(wrong, kCall));
    EXPECT_TRUE(says(report, "discrepancy backend " + kind));
    EXPECT_EQ(report.place.line, 10);
  }
}

TEST(Check, SeesAWrongGradientOfAModule) {
  const Report report = check(with_faulty_backend("2 * out - out.detach()", R"(
class Net(torch.nn.Linear):
    def forward(self, x):
        return super().forward(x).tanh()
net = torch.compile(Net(2, 2), backend=backend)
net(torch.ones(2)).sum().backward()
assert net._orig_mod.in_features == net.in_features
)"));
  EXPECT_TRUE(says(report, "discrepancy backend gradient"));
  EXPECT_THAT(report.detail, HasSubstr("net.weight.grad"));
}

TEST(Check, SeesOneWrongElementOfALargeTensor) {
  EXPECT_TRUE(
      says(check(with_faulty_backend(
               "out.index_fill(0, torch.tensor(77_777), 0)",
               "torch.compile(lambda x: x.tanh(), backend=backend)(torch.rand(10**5) + 1)")),
           "discrepancy backend value"));
}

TEST(Check, SeesPythonState) {
  const Report report = check(with_faulty_backend("log.append('extra') or out", R"(
log = []
def f(x):
    return x.tanh() + 0 * len(log)
torch.compile(f, backend=backend)(torch.rand(3))
)"));
  EXPECT_THAT(report.detail, HasSubstr("len(log)"));
}

TEST(Check, SeesACrashAndACaughtException) {
  EXPECT_TRUE(says(check(with_faulty_backend("__import__('os').abort()", kCall)),
                   "discrepancy backend crash"));
  const Report caught = check(with_faulty_backend(
      "out.view(7)", std::string("try:\n    ") + kCall + "except Exception:\n    pass\n"));
  EXPECT_TRUE(says(caught, "discrepancy backend exception"));
  EXPECT_TRUE(caught.is_caught);
}

TEST(Check, RoundingIsBenignEvenWhenTheScriptAssertsOnIt) {
  const Report report = check(with_faulty_backend("torch.nextafter(out, out + 1)", R"(
def f(x):
    return (x.tanh() - 0.76159) * 1e6
x = torch.ones(3)
assert torch.equal(torch.compile(f, backend=backend)(x), f(x))
)"));
  EXPECT_TRUE(says(report, "benign backend"));
  EXPECT_THAT(report.detail, HasSubstr("rounding"));
}

TEST(Check, WhatPyTorchLeavesOpenIsBenign) {
  const Report tie = check(R"(import torch
last = lambda graph, _: lambda x: [len(x) - 1 - x.flip(0).argmax()]
torch.compile(lambda x: x.argmax(), backend=last)(torch.tensor([1.0, 2.0, 2.0]))
)");
  EXPECT_TRUE(says(tie, "benign"));
  EXPECT_THAT(tie.detail, HasSubstr("ties"));
  EXPECT_TRUE(says(check(R"(import torch
torch.compile(lambda x: print(x), backend="eager", fullgraph=True)(torch.ones(1))
)"),
                   "benign dynamo"));
}

TEST(Check, InductorsOwnRandomNumbersAreBenign) {
  const Report report =
      check("import torch\ntorch.compile(lambda x: x + torch.rand(4))(torch.ones(4))");
  EXPECT_TRUE(says(report, "benign inductor"));
  EXPECT_THAT(report.detail, HasSubstr("fallback_random"));
}

TEST(Check, WhatDiffersBetweenEagerRunsIsNoAlarm) {
  const std::string start = R"(import os, time, torch
class Timed(torch.nn.Tanh):
    def __init__(self):
        super().__init__()
        self.made_at, self.token = time.time(), os.urandom(8).hex()
net = torch.compile(Timed(), backend="eager")
)";
  EXPECT_TRUE(says(check(start + "net(torch.ones(2))"), "agree"));
  EXPECT_TRUE(says(check(start + "torch.seed()\nnet(torch.rand(2))"), "nothing-compared"));
}

TEST(Check, TracersAgreeWithEager) {
  const Report report = check(R"(import torch
from torch import nn
def twice(x):
    return 2 * x
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm, self.calls = nn.BatchNorm1d(2), 0
    def forward(self, x):
        return twice(self.norm(x))
x = torch.rand(3, 2)
torch.export.save(torch.export.export(Net(), (x,)), "net.pt2")
edited = torch.fx.symbolic_trace(Net())
edited.graph.find_nodes(op="call_function", target=__import__("operator").mul)[0].update_arg(0, 3)
edited.recompile()
for made in (torch.fx.symbolic_trace(Net()), edited, torch.jit.script(Net()).eval(),
             torch.jit.trace(Net(), x), torch.export.load("net.pt2").module()):
    optimizer = torch.optim.SGD(made.parameters(), lr=0.5)
    for _ in range(2):
        made(x).square().sum().backward()
        optimizer.step()
torch.jit.script(twice)(x)
)");
  EXPECT_TRUE(says(report, "agree"));
  EXPECT_THAT(report.detail, HasSubstr("21 calls"));
}

TEST(Check, FollowsTorchScriptThroughAFileAndFreezing) {
  const Report report = check(R"(import torch
from torch import nn
def twice(x):
    return 2 * x
def net():
    return nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1d(2))
x = torch.rand(3, 2)
for made in (torch.jit.script(net()), torch.jit.trace(net(), x), torch.jit.script(twice)):
    made.save("made.pt")
    loaded = torch.jit.load("made.pt")
    loaded(x)
    loaded.eval()(x)
torch.jit.freeze(torch.jit.script(net()).eval())(x)
)");
  EXPECT_TRUE(says(report, "agree"));
  EXPECT_THAT(report.detail, HasSubstr("7 calls"));
}

TEST(Check, ExportIsExcusedOnlyForDataThatTheScriptAsksFor) {
  const auto exporting = [](const std::string& result) {
    return check(R"(import torch
@torch.library.custom_op("mine::twice", mutates_args=())
def twice(x: torch.Tensor) -> torch.Tensor:
    return 2 * x
class Net(torch.nn.Module):
    def forward(self, x):
        return )" +
                 result + "\ntorch.export.export(Net(), (torch.arange(2.0),))\n");
  };
  EXPECT_TRUE(says(exporting("x if torch.equal(x, -x) else -x"), "benign export"));
  EXPECT_TRUE(says(exporting("twice(x)"), "benign export"));
  EXPECT_TRUE(says(exporting("x.corrcoef()"), "discrepancy export"));
}

TEST(Check, WhatATraceCannotFollowIsBenign) {
  for (const std::string body :
       {"self.count += 1", "self.total.add_(1)", "x = x + torch.rand(1)"}) {
    EXPECT_TRUE(says(check(R"(import torch
class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.count, self.total = 0, torch.nn.Buffer(torch.zeros(1))
    def forward(self, x):
        )" + body + R"(
        return x * self.count + x + self.total
torch.fx.symbolic_trace(Net())(torch.ones(1))
)"),
                     "benign fx"))
        << body;
  }
}

TEST(Check, NamesTheFirstStage) {
  // FX prints the base without its parentheses, and Dynamo is right about what it is then given.
  EXPECT_TRUE(says(check(R"(import torch
traced = torch.fx.symbolic_trace(lambda n: (-2) ** n)
torch.compile(lambda n: traced(n), backend="eager")(torch.ones(2))
traced(torch.full((2,), 2.0))
)"),
                   "discrepancy fx value"));
}

TEST(Check, SaysWhenNothingWasCompared) {
  for (const char* script : {"print(1)", "import torch\ntorch.compile(abs)",
                             "import torch\ntorch.compile(lambda: 1, backend='eager')()"})
    EXPECT_TRUE(says(check(script), "nothing-compared")) << script;
}

TEST(Check, AScriptsOwnMistakeGetsItsLineAndCure) {
  const Report loop = check(R"(import torch
class Proxy(torch.nn.Module):
    def __getattr__(self, name):
        return getattr(self.inner, name)
Proxy().size
)");
  EXPECT_TRUE(says(loop, "fails"));
  EXPECT_EQ(loop.place.line, 4);
  EXPECT_THAT(loop.cure, HasSubstr("super().__getattr__"));
  EXPECT_THAT(check("import torch\ntorch.fx.Graph().call_function(torch.nn.ReLU())").cure,
              HasSubstr("call_module"));
  EXPECT_TRUE(
      says(check("import torch\ntorch.export.export(torch.nn.Linear(2, 2), (torch.ones(3),))"),
           "fails"));
}

TEST(Check, WhatAScriptLacksIsNamed) {
  for (const auto& [script, cause] : std::vector<std::pair<std::string, std::string>>{
           {"import no_such_package", "No module named 'no_such_package'"},
           {"open('data.csv')", "data.csv"},
           {"import torch\ntorch.ones(1).cuda()", "--device cpu"}})
    EXPECT_THAT([&] { check(script); }, ThrowsMessage<UserError>(HasSubstr(cause)));
}

}  // namespace
}  // namespace torchrift::scripts
