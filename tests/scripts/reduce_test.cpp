#include <gmock/gmock.h>

#include <mutex>

#include "check/reduction.h"
#include "reducer/source/search.h"
#include "support/text.h"
#include "tests/scripts/helpers.h"

namespace torchrift::scripts {
namespace {

using test::check;
using test::script_worker;
using testing::HasSubstr;

ReducedScript reduced(const std::string& script, int64_t most_queries = 1000) {
  return reduce(script_worker(), script, check(script),
                {.should_stop = [&](size_t, int64_t queries) { return queries >= most_queries; }});
}

TEST(ReduceScript, ShowsAnErrorThatCompilingTurnsOffForTheProcess) {
  const ReducedScript result = reduced(R"(import torch
def spread(scale):
    return torch.distributions.Normal(0.0, scale).stddev
torch.compile(spread, backend="eager")(-torch.ones(1))
)",
                                       0);
  EXPECT_TRUE(result.is_confirmed) << result.reproducer;
}

TEST(ReduceScript, InlinesFunctionsClassesAndBlocks) {
  EXPECT_EQ(reduced(R"(
import contextlib, math, torch

class Base:
    def __init__(self, width):
        self.width = width
    def unused(self):
        return math.pi
    def __call__(self, x):
        return self.finish(x * 2)

class Head(Base):
    def finish(self, x):
        total = x.sum(0)
        return total.unflatten(0, (self.width, 5))

def main(steps=3):
    head = Head(7)
    for step in range(steps):
        with contextlib.nullcontext():
            if step >= 0:
                print(head(torch.arange(24.0).view(2, 12)))

if __name__ == "__main__":
    main()
)")
                .reproducer,
            "import torch\n\ntorch.ones(1).unflatten(0, (2,))\n");
}

TEST(ReduceScript, ASilentFaultGetsAnAssertionAndKeepsItsNames) {
  const ReducedScript result = reduced(R"(import torch
def alternate(power):
    return (-2) ** power + power.sin()
def report(values):
    traced = torch.fx.symbolic_trace(alternate)
    for value in values:
        print(f"{traced(torch.full((5,), value)).sum():.2f}")
report([1.0, 2.0, 3.0])
)");
  EXPECT_TRUE(result.is_confirmed);
  EXPECT_LE(count_nonblank_lines(result.reproducer), 8) << result.reproducer;
  EXPECT_THAT(result.reproducer, HasSubstr("def alternate(power):"));
  EXPECT_THAT(result.reproducer, HasSubstr("assert_close(run(eager=False), run(eager=True))"));
}

TEST(ReduceScript, AnUnreducedScriptChecksItselfToo) {
  const ReducedScript result = reduced(test::with_faulty_backend("out + (x.sum() == 2)", R"(
class Runner:
    def go(self):
        step = torch.compile(lambda x: x.tanh(), backend=backend)
        for value in range(3):
            step(torch.full((2,), float(value)))
Runner().go()
)"),
                                       0);
  EXPECT_FALSE(result.is_complete);
  EXPECT_TRUE(result.is_confirmed) << result.reproducer;
  std::string mended = result.reproducer;
  mended.replace(mended.find("== 2"), 4, "== 9");
  EXPECT_TRUE(script_worker().run(mended, {}).returned());
}

TEST(ReduceScript, AModelStaysValid) {
  const ReducedScript result = reduced(test::kPlateBeforeSequentialSite);
  EXPECT_LE(count_nonblank_lines(result.reproducer), 14) << result.reproducer;
  const Report report = check(result.reproducer);
  EXPECT_EQ(report.result, Report::Result::Discrepancy);
  EXPECT_THAT(report.warnings, testing::IsEmpty());
}

TEST(ReduceScript, AWrongInferenceIsCheckedAgainstItsRightValue) {
  const ReducedScript result = reduced(R"(import pyro, torch
def model():
    on = pyro.sample("on", pyro.distributions.Bernoulli(0.001), infer={"enumerate": "sequential"})
    pyro.sample("light", pyro.distributions.Normal(10 * on, 1), obs=torch.tensor(10.0))
pyro.infer.infer_discrete(model, first_available_dim=-1, temperature=0)()
)",
                                       0);
  EXPECT_TRUE(result.is_confirmed);
  // log(0.001) - log(2 pi) / 2
  EXPECT_THAT(result.reproducer, HasSubstr("assert abs(result + 7.82669"));
}

TEST(ReduceScript, NoNewWarningAppears) {
  const ReducedScript result = reduced(R"(import warnings
class Meter:
    def __enter__(self):
        if "zero" not in globals():
            warnings.warn("not calibrated")
    def __exit__(self, *details):
        return 1 // 0
zero = 0
with Meter():
    pass
)",
                                       6);
  EXPECT_THAT(check(result.reproducer).warnings, testing::IsEmpty()) << result.reproducer;
}

TEST(ReduceScript, CutsOutTheFailingCall) {
  const ScriptRun run =
      script_worker().run(R"(import torch
def scale(window, whole):
    window *= 2
    shifted = 1 - whole[1:]
    return torch.cat([shifted, window]).T
signal = torch.arange(4.0)
torch.compile(scale, dynamic=True)(signal[2:], signal)
)",
                          {.stage = "eager", .instrument = "cut-out", .last_step = 0});
  ASSERT_EQ(run.cut_outs.size(), 2) << run.output;
  EXPECT_THAT(run.cut_outs[0], HasSubstr("def scale(window, whole):\n    window.mul_(2)"));
  EXPECT_THAT(run.cut_outs[0], HasSubstr("whole = base0.as_strided((4,), (1,), 0)"));
  EXPECT_TRUE(script_worker().run(run.cut_outs[1], {.stage = "eager"}).returned());
}

TEST(SourceSearch, TheResultDoesNotDependOnTheLanes) {
  std::string script;
  for (int i = 0; i < 30; ++i) script += "f(" + std::to_string(i % 7) + ", g(a, b))\n";
  const auto search = [&](size_t lanes) {
    std::mutex one_worker;
    return reducer::reduce_source(
        script, {.lanes = lanes,
                 .parse = [](auto& text) { return script_worker().parse(text).module.value(); },
                 .render =
                     [&](size_t, const source::Node& module) {
                       const std::scoped_lock lock(one_worker);
                       return script_worker().render(module);
                     },
                 .is_interesting =
                     [](size_t, const std::string& text) {
                       return text.find("f(5") != text.npos && text.find("f(6") != text.npos;
                     },
                 .take_notes = [](auto&) { return source::Notes{}; },
                 .cut_out = [](auto&) { return std::vector<std::string>{}; },
                 .should_stop = [](auto&, int64_t) { return false; }});
  };
  const std::vector<std::string> history = search(1).history;
  EXPECT_EQ(history.back(), "f(5)\nf(6)\n");
  EXPECT_EQ(search(3).history, history);
}

}  // namespace
}  // namespace torchrift::scripts
