// Brute force against the real Pyro, as it is and with faults put in.

#include <gmock/gmock.h>

#include "subjects/pyro/examination.h"
#include "subjects/pyro/scripts.h"
#include "subjects/pyro/subject.h"
#include "support/text.h"
#include "tests/helpers/pyro_worker.h"
#include "tests/pyro/models.h"
#include "triage/triage.h"

namespace torchrift::test {
namespace {

using namespace pyro;
using ::testing::HasSubstr;

Verdict verdict_on(const Model& model, const std::string& route) {
  return ModelExamination(pyro_worker(), model).on(route_named(route));
}

/// Puts the fault into a fork of its own. The route must pass without it and fail with it, and so
/// must the scripts.
Verdict caught(const std::string& fault, const Model& model, const std::string& route) {
  pyro_worker().replace_child();
  EXPECT_TRUE(verdict_on(model, route).passed()) << to_text(model);
  EXPECT_TRUE(script_passes(fault));
  const Verdict verdict = verdict_on(model, route);
  EXPECT_TRUE(verdict.failed()) << fault;
  const Query query = query_for(model, route).value();
  for (const std::string& script : {reproducer(query, verdict), self_checking_script(query)}) {
    EXPECT_FALSE(script_passes(std::string(fault).append("\n").append(script))) << script;
    EXPECT_TRUE(script_passes(script)) << script;
    pyro_worker().replace_child();
  }
  return verdict;
}

std::string ignoring(const std::string& handler) {
  return "import pyro\npyro.poutine." + handler + "._process_message = lambda self, msg: None\n";
}

TEST(PyroRoutes, EachAgreesWithBruteForce) {
  const auto examination = family().sample()->examination(pyro_worker());
  for (const Route& route : routes()) {
    if (route.family != "pyro") continue;
    const Verdict& verdict = examination->on(route);
    EXPECT_TRUE(verdict.passed()) << route.name << verdict.reason << verdict.evidence.detail;
  }
}

TEST(PyroRoutes, GeneratedModelsRunWithTheDensitiesOfBruteForce) {
  for (const Model& model : random_models(150)) {
    const Verdict verdict = ModelExamination(pyro_worker(), model).second_opinion();
    EXPECT_TRUE(verdict.passed()) << to_text(model) << verdict.evidence.detail;
  }
}

TEST(PyroRoutes, NoticeADroppedScale) {
  const Verdict verdict = caught(ignoring("scale_messenger.ScaleMessenger"), model(R"(
    scale weights=2
    site is=summed in=0 seed=1
    site law=Normal in=0 seed=2
      parent site=0)"),
                                 "elbo");
  EXPECT_EQ(verdict.symptom.kind, Kind::Value);
  EXPECT_THAT(verdict.evidence.detail, HasSubstr("by brute force"));
}

TEST(PyroRoutes, NoticeADroppedMask) {
  const Model masked = model(R"(
    plate size=2
    mask axis=0 weights=1,0
    site is=summed seed=1
    site law=Normal in=0,1 seed=2 varies
      parent site=0)");
  EXPECT_EQ(caught(ignoring("mask_messenger.MaskMessenger"), masked, "elbo").symptom.kind,
            Kind::Value);
}

TEST(PyroRoutes, NoticeWeightsThatLostTheirGradient) {
  const std::string fault = R"(import pyro.infer.util as util
real = util.compute_site_dice_factor
def detached(site):
    weight, denominator = real(site)
    constant = weight.detach()
    constant._pyro_dims = weight._pyro_dims
    return constant, denominator
util.compute_site_dice_factor = detached
)";
  EXPECT_EQ(caught(fault, model("site is=parallel seed=1 learned"), "elbo-grad").symptom.kind,
            Kind::Gradient);
}

TEST(PyroRoutes, NoticeASampleInPlaceOfTheMostLikelyState) {
  const std::string fault =
      "import pyro.infer.discrete as discrete\ndiscrete._RINGS[0] = discrete._RINGS[1]\n";
  EXPECT_EQ(
      caught(fault, model("plate size=5\nsite is=summed in=0 seed=1 varies"), "map").symptom.kind,
      Kind::Value);
}

TEST(PyroRoutes, ARefusalIsASkip) {
  EXPECT_EQ(verdict_on(model("site is=summed-in-sequence"), "elbo").reason,
            "Pyro has no sequential enumeration in a model");
}

TEST(PyroRoutes, AFormIsFiledAsAModelOfItsOwn) {
  const Pairing pairing =
      subject_of(model("site is=parallel"))->restated(route_named("enum-swap")).value();
  EXPECT_EQ(pairing.program->text(), to_text(model("site is=sequential")));
  EXPECT_EQ(pairing.route->name, "elbo-grad");
}

// The faults below are those of Pyro 1.9.1, which environment.yml pins.

TEST(PyroFindings, MixedUpDimsHaveOneSymptomWhetherOrNotTheyRaise) {
  const std::string chain = "chain size=1 markov\nsite is=parallel in=0 seed=1\n";
  const Verdict silent = verdict_on(model(chain + "site is=parallel seed=2"), "elbo");
  const Verdict loud = verdict_on(model(chain + "site is=parallel size=3 seed=2"), "elbo");
  ASSERT_TRUE(silent.failed() && loud.failed());
  EXPECT_THAT(loud.evidence.detail, HasSubstr("ValueError"));
  EXPECT_EQ(silent.symptom, loud.symptom);
}

TEST(PyroFindings, AnInternalErrorIsReducedToAShortScript) {
  const Model start = model(R"(
    plate size=3
    scale weights=2
    chain size=3 markov
    site law=Dirichlet is=point size=3 in=0,1 seed=1 learned varies
    site law=Bernoulli is=sequential in=2 seed=2 learned
    site law=Normal in=2 seed=3 vindex varies
      parent site=1
      parent site=0 picked-by=1)");
  const Verdict verdict = verdict_on(start, "elbo");
  const TriageResult result =
      triage(pyro_worker(), {.symptom = verdict.symptom, .reduced = to_text(start)}, {},
             {.should_stop = [] { return false; }, .on_progress = [](const std::string&) {}});
  ASSERT_EQ(result.outcome, TriageResult::Outcome::Reduced) << result.reason;
  EXPECT_THAT(result.finding.title, HasSubstr("_pyro_backward"));
  EXPECT_EQ(result.finding.symptom.frame, "pyro/infer/util.py:compute_expectation");
  EXPECT_LE(split_lines(result.finding.reproducer).size(), 25);
}

}  // namespace
}  // namespace torchrift::test
