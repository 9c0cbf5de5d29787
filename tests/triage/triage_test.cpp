#include "triage/triage.h"

#include <gmock/gmock.h>

#include "program/text.h"
#include "subjects/programs/examination.h"
#include "tests/helpers/programs.h"
#include "tests/helpers/workers.h"

namespace torchrift::test {
namespace {

using Outcome = TriageResult::Outcome;
using ::testing::HasSubstr;

Program sine() { return valid("v0: float32[2] = arange()", "v1: bool = sin(v0) return(v1)"); }

Case case_on(const std::string& backend, const Program& program = sine()) {
  const Verdict verdict =
      ProgramExamination(shared_worker(), program).on(route_named("backend:backends:" + backend));
  EXPECT_TRUE(verdict.failed()) << explanation_of(verdict);
  return {.family = "tensor", .symptom = verdict.symptom, .reduced = to_text(program)};
}

TEST(Triage, FilesAFaultThatRecursInANewProcess) {
  const Program doubled = valid("v0: float32[4] = normal(1) requires_grad",
                                "v1: bool = softmax(v0, dim=0) return(v1)", "call() backward()");
  const TriageResult result =
      triage(shared_worker(), case_on("doubles_only_gradients", doubled), {});
  EXPECT_EQ(result.outcome, Outcome::Reduced) << result.reason;
  EXPECT_THAT(result.finding.reproducer, HasSubstr(".backward()"));
}

TEST(Triage, FilesAWrongForwardPassAsSuchWhenOnlyAGradientShowedIt) {
  const Case item =
      case_on("doubles_outputs", valid("v0: float32[1] = arange() requires_grad",
                                       "v1: bool = sin(v0) return(v1)", "call() backward()"));
  ASSERT_EQ(item.symptom.kind, Kind::Gradient);
  const TriageResult result = triage(shared_worker(), item, {});
  EXPECT_EQ(result.outcome, Outcome::Reduced) << result.reason;
  EXPECT_EQ(result.finding.symptom.kind, Kind::Value);
  EXPECT_FALSE(result.finding.essentials.has(Trait::Autograd));
  EXPECT_EQ(triage(shared_worker(), item, {}, {.keeps_symptom = true}).finding.symptom.kind,
            Kind::Gradient);
}

TEST(Triage, FilesAnErrorThatAWrongValueLeadsToAsThatValue) {
  const Case item =
      case_on("wrong_mul", valid("v0: int64[1] = full(1) v1: float32[2] = arange()",
                                 "v2: bool = mul(v0, 1) v3: bool = take(v1, v2) return(v3)"));
  ASSERT_EQ(item.symptom.kind, Kind::Exception);
  const Finding finding = triage(shared_worker(), item, {}).finding;
  EXPECT_EQ(finding.symptom.kind, Kind::Value);
  EXPECT_THAT(finding.title, HasSubstr("for mul"));
}

TEST(Triage, FilesAShapeThatAWrongValueLeadsToAsThatValue) {
  const Case item = case_on(
      "wrong_mul", valid("v0: int64[2] = arange() v1: float32[2] = arange()",
                         "v2: bool = mul(v0, 1) v3: bool = repeat_each(v1, v2) return(v3)"));
  ASSERT_EQ(item.symptom.kind, Kind::Shape);
  EXPECT_THAT(triage(shared_worker(), item, {}).finding.title, HasSubstr("Wrong result for mul"));
}

TEST(Triage, AFaultThatFourierTransformsShareIsOneFinding) {
  const auto finding = [](const std::string& call, const std::vector<Finding>& known) {
    const Program program =
        valid("v0: float32[4, 4] = arange()", "v1: bool = " + call + " return(v1)");
    return triage(shared_worker(), case_on("wrong_fft", program), known).finding;
  };
  const Finding first = finding("fft_ifft2(v0)", {});
  EXPECT_EQ(first.title, "Wrong result for fft_fft");
  EXPECT_EQ(finding("fft_rfft(v0)", {first}).id, first.id);
}

TEST(Triage, AReductionEndsWhenItHasBecomeAKnownFinding) {
  const Case item = case_on(
      "wrong_fft", valid("v0: float32[6, 4] = normal(1)", "v1: bool = fft_rfft(v0) return(v1)"));
  const TriageResult first = triage(shared_worker(), item, {});
  const TriageResult again = triage(shared_worker(), item, {first.finding});
  EXPECT_EQ(again.outcome, Outcome::Duplicate);
  EXPECT_EQ(again.finding.id, first.finding.id);
  EXPECT_LT(again.queries, first.queries);
}

TEST(Triage, DoesNotBlameATransformForWrongArithmetic) {
  const Program program = dressed(R"(
    regions { r0: function()  r1: jvp() }
    inputs { v0: float32[2] = arange() }
    function { v1: float32[2] = neg(v0) in r1 return(v1) }
    scenario { call() })");
  const Finding finding =
      triage(shared_worker(), case_on("wrong_add_and_sin", program), {}).finding;
  EXPECT_EQ(finding.title, "Wrong result for add");
  const TriageResult again = triage(shared_worker(), case_on("wrong_add_and_sin", program),
                                    {finding}, {.should_stop = [] { return true; }});
  EXPECT_EQ(again.outcome, Outcome::Duplicate);
}

TEST(Triage, AKnownFaultOfAStandInTakesItsOwnCasesAndNoOthers) {
  const auto triaged = [](const char* body, const std::vector<Finding>& known) {
    return triage(shared_worker(),
                  case_on("wrong_add_and_sin", valid("v0: float32[2] = arange()", body)), known);
  };
  const Finding add = triaged("v1: bool = add(v0, 1) return(v1)", {}).finding;
  EXPECT_EQ(triaged("v1: bool = add(v0, v0) v2: bool = neg(v1) return(v2)", {add}).outcome,
            Outcome::Duplicate);
  EXPECT_THAT(triaged("v1: bool = sin(v0) return(v1)", {add}).finding.title, HasSubstr("for sin"));
}

TEST(Triage, ACaseWithTwoKnownFaultsIsJoinedWithoutReduction) {
  const auto item = [](const char* body) {
    return case_on("wrong_add_and_sin", valid("v0: float32[2] = arange()", body));
  };
  const Finding add = triage(shared_worker(), item("v1: bool = add(v0, 1) return(v1)"), {}).finding;
  const Finding sin = triage(shared_worker(), item("v1: bool = sin(v0) return(v1)"), {add}).finding;
  const Case both = item("v1: bool = add(v0, v0) v2: bool = sin(v1) v3: bool = neg(v2) return(v3)");
  EXPECT_EQ(triage(shared_worker(), both, {add, sin}, {.should_stop = [] { return true; }}).outcome,
            Outcome::Duplicate);
}

TEST(Triage, BlamesACompoundOperatorOnlyForWhatItsPartsDoNotExplain) {
  const auto triaged = [](const char* backend, const char* body,
                          const std::vector<Finding>& known) {
    return triage(shared_worker(), case_on(backend, valid("v0: float32[3] = arange()", body)),
                  known);
  };
  // Dynamo writes this form out, and passes the other one on.
  const char* const in_place = "v1: bool = neg(v0) addcmul_(v1, v0, v0, value=2) return(v1)";
  const Finding mul = triaged("wrong_mul", "v1: bool = mul(v0, v0) return(v1)", {}).finding;
  EXPECT_EQ(triaged("wrong_mul", in_place, {mul}).finding.id, mul.id);
  EXPECT_THAT(triaged("wrong_mul_and_addcmul", "v1: bool = addcmul(v0, v0, v0) return(v1)", {})
                  .finding.title,
              HasSubstr("for addcmul"));
}

TEST(Triage, DoesNotFileAFaultThatOnlyAUsedProcessShows) {
  shared_worker().run("import torch\ndef main(observe):\n    torch.poisoned = torch.compile\n");
  const TriageResult result = triage(shared_worker(), case_on("wrong_once_poisoned"), {});
  EXPECT_EQ(result.outcome, Outcome::Unconfirmed);
  EXPECT_THAT(result.reason, HasSubstr("new fork"));
}

TEST(Triage, DoesNotFileAFaultThatANewProcessLacks) {
  const TriageResult result = triage(shared_worker(), case_on("wrong_under_torchrift"), {});
  EXPECT_EQ(result.outcome, Outcome::Unconfirmed);
  EXPECT_THAT(result.reason, HasSubstr("fresh process"));
}

TEST(Triage, FilesAMemoryErrorThatANewProcessDiesOfByAnotherSignal) {
  const TriageResult result = triage(shared_worker(), case_on("segfaults_or_aborts"), {});
  EXPECT_EQ(result.outcome, Outcome::Reduced) << result.reason;
  EXPECT_EQ(result.finding.symptom.type, "SIGSEGV");
  EXPECT_EQ(shared_worker().run_script(result.finding.reproducer).status.value().describe(),
            "SIGABRT");
}

TEST(Triage, DoesNotTakeAProgramThatWasNotTriedForOneThatPasses) {
  // Without its sine there is nothing to compile, which says nothing of the cause.
  const Case item = case_on("off_by_one");
  const Finding known{.id = "known", .symptom = item.symptom, .essentials = {{"sin"}}};
  const TriageResult result =
      triage(shared_worker(), item, {known}, {.should_stop = [] { return true; }});
  EXPECT_EQ(result.outcome, Outcome::Paused);
}

}  // namespace
}  // namespace torchrift::test
