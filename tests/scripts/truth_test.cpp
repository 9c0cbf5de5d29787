// What `check` may excuse, what it must not miss, and whom it blames.
#include "check/tests.h"
#include "tests/scripts/helpers.h"

namespace torchrift::scripts {
namespace {

using test::check;
using test::says;
using test::with_faulty_backend;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

Report with_wrong_tanh(const std::string& script) {
  return check(with_faulty_backend("out + 1", script));
}

constexpr const char* kCall = "torch.compile(lambda x: x.tanh(), backend=backend)(torch.ones(2))\n";
constexpr const char* kNet = R"(
class Net(torch.nn.Linear):
    def forward(self, x):
        return super().forward(x).tanh()
net, x = Net(2, 2), torch.ones(2)
)";

TEST(Excuses, OnlyEagersFastPathZeroesPaddedPositions) {
  const std::string script = R"(import torch
layer = torch.nn.TransformerEncoderLayer(4, 2, 4, batch_first=True)
model = torch.compile(torch.nn.TransformerEncoder(layer, 1).eval(), backend="aot_eager")
with torch.no_grad():
    model(torch.randn(2, 2, 4), src_key_padding_mask=torch.tensor([[False, False], [False, True]]))
)";
  EXPECT_TRUE(says(check(script), "benign"));
}

TEST(Excuses, AskingWhetherItIsCompiledCoversOnlyWhatTheAnswerChanges) {
  EXPECT_TRUE(says(with_wrong_tanh(std::string("# is_compiling()\n") + kCall), "discrepancy"));
  const std::string asks = R"(
from torch.compiler import is_compiling
torch.compile(lambda x: x.tanh() * (2 if is_compiling() else 3), backend=backend)(torch.ones(2))
)";
  EXPECT_TRUE(says(check(with_faulty_backend("out", asks)), "benign"));
  EXPECT_TRUE(says(with_wrong_tanh(asks), "discrepancy backend"));
}

TEST(Excuses, ATracersWarningCoversOnlyItsOwnTrace) {
  const std::string trace =
      "traced = torch.jit.trace(lambda x: x * float(x.sum()), torch.ones(2))\n"
      "traced(torch.full((2,), 3.0))\n";
  const Report warned = check("import torch\n" + trace);
  EXPECT_TRUE(says(warned, "benign jit"));
  EXPECT_THAT(warned.detail, HasSubstr("line 2"));
  EXPECT_TRUE(says(with_wrong_tanh(trace + kCall), "discrepancy backend"));
}

TEST(Excuses, RoundingCoversOnlyAnAssertionThatRoundingTrips) {
  EXPECT_TRUE(says(check(with_faulty_backend(
                       "os.environ.update(SEEN='1') or out * (1 + 1e-7)",
                       std::string("import os\n") + kCall + "assert 'SEEN' not in os.environ\n")),
                   "discrepancy backend exception"));
}

TEST(Excuses, AGuardMayRefuseOnlySizesOutsideTheDeclaredOnes) {
  const auto calling_with = [](int size) {
    return check(R"(import torch
n = torch.export.Dim("n", min=2, max=9)
module = torch.export.export(torch.nn.ReLU(), (torch.ones(3),), dynamic_shapes=({0: n},)).module()
def guard(_, args):
    assert len(args[0]) < 5, "Guard failed: n < 5"
module.register_forward_pre_hook(guard)
module(torch.ones()" +
                 std::to_string(size) + "))\n");
  };
  EXPECT_TRUE(says(calling_with(7), "discrepancy export exception"));
  EXPECT_TRUE(says(calling_with(10), "benign export"));
}

TEST(Looking, GoesOnToTheLastCallAndPastALoopOfOtherLength) {
  const Report late = check(with_faulty_backend("out + (x[0] == 450)", R"(
f = torch.compile(lambda x: x.tanh(), backend=backend)
for step in range(500):
    f(torch.full((20_000,), float(step)))
)"));
  EXPECT_THAT(late.detail, HasSubstr("call 451"));
  EXPECT_TRUE(says(with_wrong_tanh(std::string(R"(import os
warm = torch.compile(lambda x: x + 1, backend="eager")
for _ in range(os.getpid() % 50):
    warm(torch.ones(1))
)") + kCall),
                   "discrepancy backend value"));
}

TEST(Looking, NamesWhatItLeavesOut) {
  const std::string start =
      "import torch\ncompiled = lambda f: torch.compile(f, backend='eager')\n";
  EXPECT_THAT(check(start + "compiled(lambda x: x + 1)(torch.ones(1))").not_compared, IsEmpty());
  const Report partly = check(start + R"(def f(x):
    y = x + 1
    torch._dynamo.graph_break()
    return y, (i for i in y)
compiled(f)(torch.ones(1)))");
  EXPECT_TRUE(says(partly, "agree"));
  EXPECT_THAT(partly.not_compared, Contains(HasSubstr("out[1] is a generator")));
  const Report random = check(start + "torch.seed()\ncompiled(lambda x: x + 1)(torch.rand(1))");
  EXPECT_TRUE(says(random, "nothing-compared"));
  EXPECT_THAT(random.not_compared, Contains(HasSubstr("two eager runs")));
}

TEST(Calls, AreSeenHoweverTheyAreSpelled) {
  for (const char* call : {
           "torch.compiler.compile(net, backend=backend)(x)",
           "torch.compile(net, backend=backend).forward(x)",
           "import copy\ncopy.deepcopy(torch.compile(net, backend=backend))(x)",
           "net.compile(backend=backend)\nnet(x)",
           "torch.compile(lambda a: torch.tensor(a).tanh().numpy(), backend=backend)(x.numpy())",
       })
    EXPECT_TRUE(says(with_wrong_tanh(std::string(kNet) + call), "discrepancy backend value"))
        << call;
}

TEST(Calls, OfMakeFxAndOfMethodsBehindTheWrapperAreCompared) {
  EXPECT_TRUE(says(check(R"(import torch
from torch.fx.experimental.proxy_tensor import make_fx
state = {"scale": 2}
traced = make_fx(lambda x: x * state["scale"])(torch.ones(2))
traced(torch.rand(2))
)"),
                   "agree"));
  const Report lost = check(R"(import torch
class Flow(torch.nn.Module):
    scale = 1
    def sample(self):
        return torch.ones(2) * self.scale
net = torch.nn.ModuleDict({"flow": Flow()})
torch._dynamo.OptimizedModule.__setattr__ = torch.nn.Module.__setattr__
compiled = torch.compile(net["flow"], backend="eager")
compiled.scale = 2
compiled.sample()
)");
  EXPECT_TRUE(says(lost, "discrepancy dynamo value"));
  EXPECT_THAT(lost.detail, HasSubstr("of sample"));
}

TEST(Calls, EndAsTheyDoInPlainPython) {
  const Report twice = check(R"(import torch
x = torch.ones(2, requires_grad=True)
out = torch.compile(lambda x: x.sin().sum(), backend="aot_eager")(x)
torch.autograd.grad(out, x, create_graph=True)[0].sum().backward()
)");
  EXPECT_TRUE(says(twice, "benign aot"));
  EXPECT_THAT(twice.detail, HasSubstr("double backward"));
  EXPECT_TRUE(says(check(R"(import torch
def density(scale):
    return torch.distributions.Normal(0.0, scale).log_prob(scale)
torch.compile(density, backend="eager")(-torch.ones(1))
)"),
                   "discrepancy dynamo missing-exception"));
}

TEST(Tests, EachGetsItsVerdict) {
  const std::vector<Checked> all =
      check_each(test::script_worker(), with_faulty_backend("out + 1", R"(
import pytest, unittest
def run(name):
    return torch.compile(lambda x: getattr(x, name)(), backend=backend)(torch.zeros(2))
@pytest.mark.parametrize("name", ["sin", "tanh"])
def test_function(name):
    run(name)
def test_with_a_fixture(tmp_path):
    run("tanh")
class Known(unittest.TestCase):
    @unittest.expectedFailure
    def test_expected(self):
        self.assertEqual(run("tanh").tolist(), [0, 0])
    @unittest.skip("later")
    def test_skipped(self):
        pass
if __name__ == "__main__":
    unittest.main()
)"),
                 [](const std::string&) {});
  std::vector<std::string> verdicts;
  verdicts.reserve(all.size());
  for (const Checked& checked : all)
    verdicts.push_back(checked.test + " " + std::string(name_of(checked.report.result)));
  EXPECT_THAT(verdicts, testing::ElementsAre("test_function[name='sin'] agree",
                                             "test_function[name='tanh'] discrepancy",
                                             "test_with_a_fixture discrepancy",
                                             "Known.test_expected discrepancy",
                                             "Known.test_skipped nothing-compared"));
  EXPECT_EQ(&gravest(all), &all[1]);
}

TEST(Blame, TheFirstDifferenceDecides) {
  for (const char* later : {"1 / 0", "open('missing.csv')"})
    EXPECT_TRUE(says(with_wrong_tanh(std::string(kCall) + later), "discrepancy backend value"));
}

TEST(Blame, AnErrorThatACompilerMeetsSoonerIsStillTheScripts) {
  EXPECT_TRUE(says(check(R"(import torch
out = torch.compile(lambda x: x.sigmoid().add_(1), backend="aot_eager")(torch.ones(1).requires_grad_())
out.backward()
)"),
                   "fails"));
}

TEST(Blame, AnUndeclaredWriteIsTheScriptsMistake) {
  const Report report = check(R"(import torch
@torch.library.custom_op("rift::bump", mutates_args=())
def bump(counts: torch.Tensor) -> torch.Tensor:
    return counts.add_(1).sum()
bump.register_fake(lambda counts: counts.new_empty(()))
def f(x):
    bump(x)
    return x * 2
torch.compile(f, backend="aot_eager")(torch.zeros(2))
)");
  EXPECT_TRUE(says(report, "fails"));
  EXPECT_EQ(report.place.line, 7);
  EXPECT_THAT(report.cure, HasSubstr("mutates_args=('counts',)"));
}

TEST(Blame, StateThatTheBackendOrTheCallerWroteIsNotTheFunctions) {
  EXPECT_TRUE(says(check(R"(import torch
stats = {"graphs": 0, "runs": [], "recompiled": 0, "calls": 0}
def backend(graph, _):
    stats["graphs"] += 1
    def run(*inputs):
        stats["runs"].append(len(inputs))
        return graph(*inputs)
    return run
def f(x):
    stats["calls"] += 1
    return x + 1
compiled = torch.compile(f, backend=backend)
for size in (1, 2, 3):
    compiled(torch.ones(size))
    stats["recompiled"] += stats["graphs"] > 1
)"),
                   "agree"));
}

}  // namespace
}  // namespace torchrift::scripts
