#include <gmock/gmock.h>

#include "check/reduction.h"
#include "tests/scripts/helpers.h"

namespace torchrift::scripts {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

constexpr const char* kStart = R"(import pyro, torch
import pyro.distributions as dist
from pyro.infer import *
from pyro.ops.indexing import Vindex
PARALLEL = {"enumerate": "parallel"}
def no_guide(): pass
)";

Report check(const std::string& body) { return test::check(kStart + body); }

std::string summary(const Report& report) {
  return std::string(name_of(report.result)) + ": " + report.detail;
}

/// Without a search, so only the assertion is new.
bool gets_a_failing_assertion(const std::string& body, const Report& report) {
  return reduce(test::script_worker(), kStart + body, report,
                {.should_stop = [](size_t, int64_t) { return true; }})
      .is_confirmed;
}

std::string mixture(const std::string& mean, int points) {
  return "data = torch.linspace(-1, 3, " + std::to_string(points) + R"()
@config_enumerate
def model():
    with pyro.plate("points", len(data)):
        z = pyro.sample("z", dist.Bernoulli(0.3))
        pyro.sample("x", dist.Normal()" +
         mean + R"(, 1), obs=data)
elbo = TraceEnum_ELBO(max_plate_nesting=1)
)";
}

constexpr const char* kLoss = "elbo.loss(model, no_guide)\n";

TEST(CheckPyro, LongChainsInPlatesAgree) {
  const Report report = check(R"(
ys, table = torch.randn(50, 30), torch.randn(3, 3, 3)
def chain(infer, observes=True):
    a = b = torch.tensor(0)
    with pyro.plate("rows", 30):
        for t in pyro.markov(range(50), history=2):
            logits = Vindex(table if observes else -table)[a, b]
            a, b = b, pyro.sample(f"x{t}", dist.Categorical(logits=logits), infer=infer)
            if observes:
                pyro.sample(f"y{t}", dist.Normal(b.float(), 1).mask(ys[t] > -1), obs=ys[t])
elbo = TraceEnum_ELBO(max_plate_nesting=1)
elbo.loss(lambda: chain(PARALLEL), no_guide)
elbo.loss(lambda: chain({}), lambda: chain(PARALLEL, observes=False))
infer_discrete(chain, first_available_dim=-2, temperature=0)(PARALLEL)
)");
  EXPECT_EQ(summary(report), "agree: no difference in 3 calls");
  EXPECT_THAT(report.not_compared, IsEmpty());
}

TEST(CheckPyro, DrawsSubsamplesAndMasksAgree) {
  const Report report = check(R"(
data = torch.randn(4, 1000)
def model(infer={}, size=100):
    mean = pyro.sample("mean", dist.Normal(0.0, 1.0))
    with pyro.plate("groups", 1000, size) as batch:
        z = pyro.sample("z", dist.Bernoulli(0.3), infer=infer)
        h = z if infer else pyro.sample("h", dist.Normal(z, 1))
        with pyro.plate("points", 4), pyro.poutine.mask(mask=data[:, batch] < 1):
            pyro.sample("x", dist.Normal(mean + h, 1), obs=data[:, batch])
def outer(*_):
    pyro.sample("mean", dist.Normal(0.0, 0.1))
def guide():
    outer()
    with pyro.plate("groups", 1000, 100):
        pyro.sample("h", dist.Normal(pyro.sample("z", dist.Bernoulli(0.6)), 0.5))
TraceEnum_ELBO().loss(model, outer, PARALLEL)
TraceEnum_ELBO().compute_marginals(model, outer, PARALLEL)
TraceEnum_ELBO(num_particles=2).loss(model, config_enumerate(guide))
TraceEnum_ELBO().loss(model, config_enumerate(guide, "sequential"))
TraceTMC_ELBO().loss(model, config_enumerate(guide, num_samples=3))
Trace_ELBO().loss(model, guide)
pyro.infer.mcmc.util.initialize_model(model, (PARALLEL, None))
)");
  EXPECT_EQ(summary(report), "agree: no difference in 7 calls");
}

TEST(CheckPyro, SeesASmallErrorInALateCall) {
  const Report report = check(mixture("z", 1000) + R"(
from pyro.infer import traceenum_elbo as module
real = module._compute_dice_elbo
module._compute_dice_elbo = lambda *traces: real(*traces) * (1.001 if step == 4 else 1)
for step in range(5): )" + kLoss);
  EXPECT_THAT(summary(report), StartsWith("discrepancy: call 5 "));
  EXPECT_THAT(report.detail, HasSubstr(" by exact summation and "));
}

TEST(CheckPyro, SeesAWrongPotentialAndAWrongMarginal) {
  for (const char* use : {R"(
evaluator = pyro.infer.mcmc.util.TraceEinsumEvaluator
evaluator.log_prob = lambda *args, real=evaluator.log_prob: real(*args) + 1
def whole():
    pyro.sample("free", dist.LogNormal(0.0, 1.0))
    model()
MCMC(HMC(whole, num_steps=1, adapt_step_size=False), 1, 0, disable_progbar=True).run()
)",
                          R"(
from pyro.infer import traceenum_elbo as module
module._make_dist = lambda law, logits, real=module._make_dist: real(law, 2 * logits)
elbo.compute_marginals(model, no_guide)
)"}) {
    const std::string script = mixture("z", 20) + use;
    const Report report = check(script);
    ASSERT_THAT(summary(report), StartsWith("discrepancy"));
    EXPECT_TRUE(gets_a_failing_assertion(script, report)) << use;
  }
}

/// Pyro 1.9.1 counts the prior of a site that the model enumerates twice.
TEST(CheckPyro, SeesAWrongTensorMonteCarloEstimate) {
  EXPECT_THAT(summary(check(mixture("z", 100) + "TraceTMC_ELBO().loss(model, no_guide)\n")),
              StartsWith("discrepancy"));
}

TEST(CheckPyro, AValueThatIsNotBroadcastIsTheModelsMistake) {
  for (const int points : {2, 1000}) {
    const Report report = check(mixture("z.sum()", points) + kLoss);
    EXPECT_THAT(summary(report), StartsWith("fails: site 'x' does not broadcast"));
    EXPECT_THAT(report.place.text, StartsWith("pyro.sample(\"x\""));
    EXPECT_THAT(report.cure, HasSubstr("Vindex"));
  }
}

TEST(CheckPyro, TellsAnInternalErrorFromAMistake) {
  EXPECT_THAT(summary(test::check(test::kPlateBeforeSequentialSite)), StartsWith("discrepancy"));
  EXPECT_THAT(summary(check(R"(
def model():
    pyro.sample("x", dist.Normal(torch.zeros(3), 1), obs=torch.ones(3))
TraceEnum_ELBO(max_plate_nesting=1).loss(model, no_guide)
)")),
              StartsWith("fails"));
  const Report short_history = check(R"(
def model():
    xs = [pyro.sample(f"x{t}", dist.Bernoulli(0.3), infer=PARALLEL) for t in pyro.markov(range(4))]
    pyro.sample("y", dist.Normal(sum(xs), 1), obs=torch.tensor(1.0))
TraceEnum_ELBO().loss(model, no_guide)
)");
  EXPECT_THAT(summary(short_history), StartsWith("fails"));
  EXPECT_THAT(short_history.place.text, StartsWith("pyro.sample(\"y\""));
  EXPECT_THAT(short_history.cure, HasSubstr("history"));
}

TEST(CheckPyro, NamesWhatItLeavesOut) {
  const Report loop = check(mixture("z", 2) + "for _ in range(20): " + kLoss);
  EXPECT_EQ(summary(loop), "agree: no difference in 16 calls");
  EXPECT_THAT(loop.not_compared, Contains(HasSubstr("most calls from number 17 on")));

  const Report report = check(mixture("z + (calls.append(0) or len(calls))", 2) + R"(
calls = []
elbo.loss(model, no_guide)
assert len(calls) == 1
infer_discrete(model, first_available_dim=-2)()
)");
  EXPECT_THAT(summary(report), StartsWith("nothing-compared"));
  EXPECT_THAT(report.not_compared, Contains(HasSubstr("a state of its own")));
  EXPECT_THAT(report.not_compared, Contains(HasSubstr("a random draw")));
}

}  // namespace
}  // namespace torchrift::scripts
