#include "triage/cause.h"

#include <gmock/gmock.h>

#include "oracles/scrub.h"
#include "program/python/definitions.h"
#include "subjects/programs/essentials.h"
#include "subjects/programs/subject.h"
#include "tests/helpers/programs.h"

namespace torchrift::test {
namespace {

Symptom wrong(Kind kind = Kind::Mutation, const std::string& stage = "aot") {
  return {.kind = kind, .stage = stage};
}

Finding named(const Program& program, const Symptom& symptom) {
  return name_finding(*subject_of(program), symptom);
}

Program write_through(const std::string& view, const std::string& input = "float32[6]") {
  return valid("v0: " + input + " = arange()", "v1: bool = " + view + " add_(v1, 1) return()");
}

TEST(Cause, OneCauseHasOneIdWhateverTheSizes) {
  const Finding finding = named(write_through("unfold(v0, 0, 1, 3)"), wrong());
  EXPECT_EQ(finding.title, "Wrong values in an input for unfold with an in-place write");
  EXPECT_EQ(finding.id, "32f304f5e2");  // users' databases hold it
  EXPECT_EQ(named(write_through("unfold(v0, 1, 1, 2)", "float32[2, 4]"), wrong(Kind::Value)).id,
            finding.id);
  EXPECT_NE(named(write_through("narrow(v0, 0, 1, 2)"), wrong()).id, finding.id);
  EXPECT_NE(named(write_through("unfold(v0, 0, 1, 3)"), wrong(Kind::Mutation, "inductor")).id,
            finding.id);
}

TEST(Cause, AnExceptionIsKnownByWhereAndWhatItSays) {
  Symptom raised{Kind::Exception, "aot", "AssertionError", "torch/a.py:f", "no"};
  const std::string id = named(write_through("narrow(v0, 0, 1, 2)"), raised).id;
  EXPECT_EQ(named(write_through("unfold(v0, 0, 1, 3)"), raised).id, id);
  raised.frame = "torch/a.py:g";
  EXPECT_NE(named(write_through("narrow(v0, 0, 1, 2)"), raised).id, id);
}

TEST(Cause, OneErrorIsOneFindingWhicheverDtypeItNames) {
  const auto raised = [](const std::string& message, const std::string& frame = "torch/a.py:f") {
    return Symptom{Kind::Exception, "aot", "RuntimeError", frame, scrub(message)};
  };
  const Finding known = named(write_through("narrow(v0, 0, 1, 2)"), raised("no add for 'UInt16'"));
  for (const std::string dtype : {"UInt64", "Float8_e4m3fn", "ComplexFloat", "Bool"})
    EXPECT_TRUE(may_share_cause(known, raised("no add for '" + dtype + "'"), {})) << dtype;
  EXPECT_FALSE(may_share_cause(known, raised("no mul for 'UInt16'"), {}));
  EXPECT_FALSE(may_share_cause(known, raised("no add for 'UInt16'", "torch/a.py:g"), {}));
  EXPECT_TRUE(is_the_same_error(raised("pending {u7, u6}"), raised("pending {u2}")));
  EXPECT_TRUE(is_the_same_error(raised("'_tensor_constant0'"), raised("'_tensor_constant12'")));
}

TEST(Cause, ACaseMustHoldAllOfAFindingsParts) {
  const auto division = [](const std::string& keywords) {
    return valid("v0: float32[2] = arange()", "v1: bool = div(v0, 2" + keywords + ") return(v1)");
  };
  const Program floored = division(R"(, rounding_mode="floor")");
  EXPECT_TRUE(may_share_cause(named(division(""), wrong()), wrong(), essentials_of(floored)));
  EXPECT_FALSE(may_share_cause(named(floored, wrong()), wrong(), essentials_of(division(""))));
  EXPECT_FALSE(
      may_share_cause(named(floored, wrong()), wrong(Kind::Gradient), essentials_of(floored)));
}

TEST(Cause, AProgramLiesInAnExtentWhenAnyOfItsCallsDoes) {
  const Essentials known{.operators = {"neg"}, .extent = {.passes = {"neg dtype=float64"}}};
  const auto lies_in_known = [&](const char* scenario) {
    return lies_in(valid("v0: float64[2] = arange()", "v1: bool = neg(v0) return(v1)", scenario),
                   known);
  };
  EXPECT_FALSE(lies_in_known("call()"));
  EXPECT_TRUE(lies_in_known("call() convert() call()"));
}

TEST(Cause, TakingAnOperatorOutKeepsTheRestObserved) {
  const Program program =
      valid("v0: float32[6] = arange()",
            "v1: bool = sin(v0) v2: bool = unfold(v1, 0, 1, 3) v3: bool = cos(v2) return(v3)");
  EXPECT_EQ(python::definitions_of(without_essentials(program, {{"unfold"}}).value()).source,
            "def f(x, y):\n    a = x.sin()\n    b = y.cos()\n    return b, a\n");
  EXPECT_FALSE(without_essentials(program, {{"narrow"}}));
}

}  // namespace
}  // namespace torchrift::test
