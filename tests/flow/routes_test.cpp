// The laws and the routes against the real PyTorch and Pyro, as they are and with faults put in.

#include <gmock/gmock.h>

#include "program/flow/types.h"
#include "subjects/flow/examination.h"
#include "subjects/flow/subject.h"
#include "support/pattern.h"
#include "tests/flow/flows.h"
#include "tests/helpers/pyro_worker.h"

namespace torchrift::test {
namespace {

using namespace flow;

Verdict verdict_on(const Flow& flow, const Route& route) {
  return FlowExamination(pyro_worker(), flow).on(route);
}

/// Puts the fault into a fork of its own. The law must hold without it and break with it, and so
/// must the scripts.
void expect_caught(const std::string& patch, const std::string& records, const std::string& law) {
  const std::string fault = "import torch, torch.distributions as td\n" + patch + "\n";
  const Flow flow = flow_of(records);
  const Route& route = route_named(law);
  pyro_worker().replace_child();
  EXPECT_TRUE(verdict_on(flow, route).passed()) << records;
  EXPECT_TRUE(script_passes(fault));
  const Verdict verdict = verdict_on(flow, route);
  ASSERT_TRUE(verdict.failed()) << patch << verdict.reason;
  for (const std::string& script : {subject_of(flow)->reproducer(route, verdict),
                                    subject_of(flow)->self_checking_script(route).value()}) {
    pyro_worker().replace_child();
    EXPECT_TRUE(script_passes(script)) << script;
    EXPECT_FALSE(script_passes(fault + script)) << script;
  }
  pyro_worker().replace_child();
}

TEST(FlowLaws, AValueThatSaturatesInsideACompositionIsNoFault) {
  const Flow flow = flow_of(R"(base is=Normal
layer is=compose
  layer is=leaky-relu depth=1 inverted
  layer is=exp depth=1
  layer is=shift depth=1
module use=sample keeps=attribute scenario=call
)");
  EXPECT_EQ(verdict_on(flow, route_named("inverse")).reason, "ill-conditioned");
}

TEST(FlowLaws, EachNoticesItsFault) {
  const std::string exp = "base shape=2,3 events=1 draws=2\nlayer is=exp cached";
  expect_caught("td.ExpTransform._inverse = lambda self, y: y.log1p()", exp, "inverse");
  expect_caught("td.ExpTransform.log_abs_det_jacobian = lambda self, x, y: x[0]", exp,
                "layer-shape");
  expect_caught("td.ExpTransform.forward_shape = lambda self, shape: (1,) + shape", exp, "shapes");
  expect_caught("td.ExpTransform.log_abs_det_jacobian = lambda self, x, y: 1.001 * x", exp,
                "jacobian");
  expect_caught("td.ExpTransform.log_abs_det_jacobian = lambda self, x, y: x.log()", exp,
                "jacobian");
  // The sum is right, and each member of the batch is wrong.
  expect_caught("td.ExpTransform.log_abs_det_jacobian = lambda self, x, y: x.flip(0)", exp,
                "density");
  expect_caught("td.ExpTransform.codomain = td.constraints.unit_interval", exp, "codomain");
  expect_caught("td.TransformedDistribution.sample = lambda self, n: -self.rsample(n)", exp,
                "support");
}

TEST(FlowLaws, HoldBetweenSpacesOfOtherDimensions) {
  for (const char* records :
       {"base is=Dirichlet shape=2,4 events=1\nlayer is=stick rank=1 inverted\nlayer is=corr "
        "rank=1",
        "base shape=3 draws=2\nlayer is=corr rank=1\nlayer is=corr-matrix rank=2 inverted",
        "base shape=2 mixture\nlayer is=conditional-coupling rank=1\nlayer is=planar rank=1"}) {
    for (const char* law : {"shapes", "jacobian", "density", "support"}) {
      const Verdict verdict = verdict_on(flow_of(records), route_named(law));
      EXPECT_TRUE(verdict.passed()) << records << law << verdict.evidence.detail << verdict.reason;
    }
  }
}

TEST(FlowLaws, SaturationIsASkip) {
  const Flow flow = flow_of(R"(
    base shape=2
    layer is=shift
    layer is=shift
    layer is=shift
    layer is=shift
    layer is=tanh)");
  EXPECT_EQ(verdict_on(flow, route_named("inverse")).reason, "ill-conditioned");
  const std::string shifts = "layer is=shift\nlayer is=shift\nlayer is=shift\nlayer is=shift\n";
  const Flow flat =
      flow_of("base is=Exponential\nlayer is=exp\nlayer is=shift\n" + shifts + "layer is=elu");
  EXPECT_EQ(verdict_on(flat, route_named("density")).reason, "ill-conditioned");
}

TEST(FlowTable, HasEveryBijectiveTransformOfPyTorch) {
  std::string script = "import torch.distributions.transforms as t\nknown = {";
  for (const Transform& row : transforms()) script += "'" + std::string(row.title) + "', ";
  script += R"(}
classes = [getattr(t, name) for name in t.__all__]
bijective = {c.__name__ for c in classes if isinstance(c, type) and c.bijective is not False}
assert len(bijective) > 10 and bijective <= known
)";
  EXPECT_TRUE(script_passes(script));
}

TEST(FlowRoutes, GeneratedFlowsRunWithTheirTypesAndTheirModulesRun) {
  const std::vector<Flow> flows = random_flows(300);
  size_t rejected = 0;
  std::string reasons;
  for (const Flow& flow : flows) {
    const Verdict verdict = FlowExamination(pyro_worker(), flow).second_opinion();
    // Pyro's `polynomial` views its input, and so raises after a layer that leaves gaps in it.
    // And its `Permute.with_cache` forgets the dim.
    const bool is_pyros = verdict.symptom.frame.ends_with("polynomial.py:_call") ||
                          Pattern("is=permute.* rank=2.* cached").occurs_in(to_text(flow));
    EXPECT_TRUE(verdict.passed() || is_pyros) << to_text(flow) << verdict.evidence.detail;
    const Failure failure = pyro_worker().run(worker_module(flow, {})).failure;
    // The library's own faults, such as those of `StackTransform`, are for the laws to report.
    if (failure.type.empty() || !failure.frame.empty()) continue;
    ++rejected;
    reasons += to_text(flow) + failure.message + "\n";
  }
  EXPECT_EQ(rejected, 0) << reasons;
}

TEST(FlowRoutes, EachAgreesWithEager) {
  const auto examination = family().sample()->examination(pyro_worker());
  for (const Route& route : routes()) {
    // Generated code takes seconds, and the routes that make it are tested with other programs.
    if (!family().sample()->takes(route) || route.generates_code || route.name == "fx") continue;
    const Verdict& verdict = examination->on(route);
    EXPECT_TRUE(verdict.passed()) << route.name << verdict.reason << verdict.evidence.detail;
  }
}

TEST(FlowRoutes, NoticeAFaultyCompilerAndSoDoTheirScripts) {
  const Flow flow = flow_of(R"(
    base shape=2 draws=2
    layer is=affine learned
    module use=log_prob keeps=rebuilt scenario=train
    dress is=forwarding)");
  for (const char* backend : {"off_by_a_thousandth", "doubles_gradients", "cannot_compile"}) {
    const Route faulty = backend_route(backend);
    const Verdict verdict = verdict_on(flow, faulty);
    ASSERT_TRUE(verdict.failed()) << backend << verdict.reason;
    EXPECT_FALSE(script_passes(subject_of(flow)->reproducer(faulty, verdict))) << backend;
    EXPECT_FALSE(script_passes(subject_of(flow)->self_checking_script(faulty).value())) << backend;
    EXPECT_TRUE(script_passes(subject_of(flow)->reproducer(route_named("dynamo"), verdict)));
  }
  EXPECT_TRUE(script_passes(subject_of(flow)->self_checking_script(route_named("dynamo")).value()));
}

}  // namespace
}  // namespace torchrift::test
