#include <gmock/gmock.h>

#include "executors/builtin/fatal.h"
#include "executors/builtin/run.h"
#include "program/text.h"
#include "tests/helpers/programs.h"

namespace torchrift::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string hazard_in(const std::string& inputs, const std::string& statements) {
  const auto refusal = builtin::run(parsed(inputs, statements + " return()")).refusal;
  if (!refusal) return "none";
  return refusal->is_unspecified ? refusal->reason : "raises";
}

TEST(Builtin, PlaysAScenario) {
  const Program program = valid(
      "v0: float32[2] = arange() requires_grad  v1: float64 = values(3.0)",
      "v2: bool = mul(v0, v1) return(v2)", "call() backward(sum) set(v1, 5.0) resize(2, 3) call()");
  const Observation seen = builtin::run(program).observation;
  EXPECT_THAT(seen.counterpart({.step = 0, .name = "out"})->elements.reals(), ElementsAre(0, 3));
  EXPECT_THAT(seen.counterpart({.step = 1, .name = "x.grad"})->elements.reals(), ElementsAre(3, 3));
  EXPECT_THAT(seen.counterpart({.step = 4, .name = "out"})->elements.reals(),
              ElementsAre(0, 5, 10));
}

TEST(Builtin, SeesAWriteThroughAnArgumentInItsBase) {
  const Program program = valid("v0: int64[4] = arange()", "mul_(v1, 10) return()", "call()",
                                "v1: bool = getitem(v0, [1::2])");
  EXPECT_THAT(builtin::run(program).observation.counterpart({.name = "base"})->elements.integers(),
              ElementsAre(0, 10, 2, 30));
}

TEST(Builtin, KnowsWhatPyTorchLeavesOpen) {
  const std::string tied = "v0: float32[3] = values(1.0, 2.0, 2.0)";
  const std::string plain = "v0: float32[4] = arange()";
  EXPECT_THAT(hazard_in(tied, "v1: bool = max(v0, dim=0)[1]"), HasSubstr("ties"));
  EXPECT_EQ(hazard_in(tied, "v1: bool = max(v0, dim=0)[0]"), "none");
  EXPECT_THAT(hazard_in(tied + " requires_grad", "v1: bool = max(v0, dim=0)[0]"),
              HasSubstr("ties"));
  EXPECT_THAT(hazard_in("v0: float32[2] = values(1.0, nan)", "v1: bool = argmax(v0)"),
              HasSubstr("NaN"));
  EXPECT_THAT(hazard_in("v0: float32[1] = values(300.0)", "v1: bool = to(v0, int8)"),
              HasSubstr("out of range"));
  EXPECT_THAT(hazard_in("v0: float32[1] = values(nan)", "v1: bool = to(v0, int64)"),
              HasSubstr("out of range"));
  EXPECT_EQ(hazard_in("v0: float32[1] = values(300.0)", "v1: bool = to(v0, int16)"), "none");
  EXPECT_THAT(hazard_in("v0: uint8[2] = arange()", "v1: bool = gt(v0, -1)"),
              HasSubstr("scalar outside"));

  const std::string product = "v1: bool = cumprod(v0, dim=0)";
  EXPECT_THAT(hazard_in("v0: float32[64] = arange()", product), HasSubstr("some order"));
  EXPECT_EQ(hazard_in("v0: float64[64] = arange()", product), "none");
  EXPECT_EQ(hazard_in("v0: float32[3] = values(1e30, 1e30, 2.0)", product), "none");

  const std::string repeated = plain + " v1: int64[2] = values(1, 1) v2: float32[2] = arange()";
  EXPECT_THAT(hazard_in(repeated, "index_put_(v0, [v1], v2)"), HasSubstr("duplicate"));
  EXPECT_THAT(hazard_in(repeated, "scatter_(v0, 0, v1, v2)"), HasSubstr("duplicate"));
  EXPECT_EQ(hazard_in(repeated, "index_put_(v0, [v1], v2, accumulate=true)"), "none");

  EXPECT_THAT(hazard_in(plain, "v1: bool = unfold(v0, 0, 2, 1) add_(v1, 1)"),
              HasSubstr("overlaps itself"));
  EXPECT_EQ(hazard_in(plain, "v1: bool = unfold(v0, 0, 2, 2) add_(v1, 1)"), "none");
  EXPECT_THAT(
      hazard_in(plain, "v1: bool = getitem(v0, [::2]) v2: bool = getitem(v0, [1:3]) add_(v1, v2)"),
      HasSubstr("overlaps its source"));
  EXPECT_EQ(
      hazard_in(plain, "v1: bool = getitem(v0, [::2]) v2: bool = getitem(v0, [1::2]) add_(v1, v2)"),
      "none");
  EXPECT_THAT(hazard_in(plain, "v1: bool = rand([2]) v2: bool = rand([2])"),
              HasSubstr("two random"));
  EXPECT_THAT(hazard_in(plain, "v1: bool = dropout(v0, 1.0, true) v2: bool = rand([2])"),
              HasSubstr("two random"));
  EXPECT_THAT(
      hazard_in("v0: int64[1] = values(-9223372036854775808)", "v1: bool = floor_divide(v0, -1)"),
      HasSubstr("overflow"));
  EXPECT_THAT(hazard_in("v0: float32[3, 3, 2, 2] = arange() v1: float32[3, 3, 2, 2] = arange()",
                        "v2: bool = transpose(v1, 0, 1) tril(v0, out=v2)"),
              HasSubstr("out of bounds"));
  EXPECT_THAT(hazard_in(plain, "v1: bool = expand(v0, [64, 4]) v2: bool = median(v1, dim=0)[0]"),
              HasSubstr("out of bounds"));
  EXPECT_THAT(hazard_in(plain + " requires_grad", "v1: bool = t(v0) logical_not_(v1)"),
              HasSubstr("leaf"));
  EXPECT_EQ(hazard_in(plain + " requires_grad", "v1: bool = clone(v0) add_(v1, 1)"), "none");
  EXPECT_EQ(hazard_in(plain, "v1: bool = view(v0, [3])"), "raises");
}

TEST(Builtin, AProgramThatKillsLibTorchIsKeptUpToThatStatement) {
  const Program program =
      parsed("v0: float16[2, 1] = arange() v1: int64[2] = arange()",
             R"(v2: bool = index_reduce(v0, 0, v1, v0, "prod") v3: bool = neg(v2) return(v3))");
  const builtin::Wariness wariness;
  const Program kept = builtin::validated(program).value();
  EXPECT_TRUE(parse_program(to_text(kept)).is_fatal);
  ASSERT_EQ(kept.body.size(), 1);
  EXPECT_THAT(kept.results, ElementsAre(kept.body[0].result));

  Program cured = kept;
  cured.inputs[0].type.dtype = DType::Float32;
  EXPECT_FALSE(builtin::validated(cured).value().is_fatal);
}

TEST(Builtin, ABackwardThatWouldRaiseCountsEvenWhenItIsNotRun) {
  const std::string inputs = "v0: float32[2] = arange() requires_grad  v1: float32[2] = arange()";
  EXPECT_FALSE(builtin::validated(parsed(inputs, "v2: bool = mul(v0, v1) add_(v1, 1) return(v2)")));
  EXPECT_TRUE(builtin::validated(parsed(inputs, "v2: bool = add(v0, v1) add_(v1, 1) return(v2)")));
}

TEST(Builtin, ABackwardThatWouldRaiseAfterAChangeCountsToo) {
  const auto is_valid = [](const std::string& scenario) {
    // The gradient needs a source as large as the index, which keeps its size.
    return builtin::validated(parsed("v0: float32[3] = arange() requires_grad",
                                     "v1: bool = arange(3) v2: bool = scatter(v0, 0, v1, v0) "
                                     "return(v2)",
                                     scenario))
        .has_value();
  };
  EXPECT_TRUE(is_valid("call() restride() call() call()"));
  EXPECT_FALSE(is_valid("call() resize(3, 4) call()"));
  EXPECT_FALSE(is_valid("call() backward() resize(3, 4) call() call()"));
}

TEST(Builtin, AnIndexIsCheckedEvenWhereTheTensorIsEmpty) {
  const auto hazard = [](const std::string& shape, const std::string& statement) {
    return hazard_in("v0: float32" + shape +
                         " = arange()  v1: int64[2] = arange()  v2: float32[2, 0] = arange()",
                     "v3: bool = " + statement);
  };
  for (const char* statement : {"index_add(v0, 0, v1, v2)", "index_select(v0, 0, v1)",
                                "index(v0, [v1])", "embedding(v0, v1)"}) {
    EXPECT_EQ(hazard("[2, 0]", statement), "none") << statement;
    EXPECT_EQ(hazard("[1, 0]", statement), "an index past an empty tensor") << statement;
    EXPECT_EQ(hazard("[0, 0]", statement), "an index past an empty tensor") << statement;
  }
}

TEST(Builtin, AProductTimesZeroMustBeFinite) {
  const auto hazard = [](const std::string& call) {
    return hazard_in(
        "v0: float32[2] = arange()  v1: float32[2, 2] = values(nan, 1.0, 2.0, 3.0)"
        "v2: float32[2, 2] = arange()",
        "v3: bool = " + call);
  };
  EXPECT_EQ(hazard("addmv(v0, v1, v0, alpha=0)"), reason_of(Hazard::NonFinite));
  EXPECT_EQ(hazard("addmv(v0, v2, v0, alpha=0)"), "none");
  // PyTorch documents that this one ignores the addend.
  EXPECT_EQ(hazard("addmm(v1, v2, v2, beta=0)"), "none");
}

TEST(Builtin, ANormRefusesAnInfinityOnlyWhereTheOrderOfArithmeticShows) {
  const auto hazard = [](const std::string& call) {
    return hazard_in(
        "v0: float32[2, 2] = arange()  v1: float32[2, 2] = values(1.0, 2.0, 3.0, inf)"
        "v2: float32[2] = values(1.0, nan)  v3: float32[2] = values(1.0, inf)"
        "v4: float32[2] = arange()  v5: float32[2] = arange()",
        "v6: bool = " + call);
  };
  for (const char* call :
       {"batch_norm(v0, v3, v2, v4, v5, false, 1.0, 1.0, false)",
        "batch_norm(v1, v2, v2, v4, v5, true, 1.0, 1.0, false)", "group_norm(v0, 1, weight=v3)"})
    EXPECT_EQ(hazard(call), "an infinity in a norm") << call;
  for (const char* call : {"batch_norm(v1, v2, v3, v4, v5, false, 1.0, 1.0, false)",
                           "group_norm(v1, 1, bias=v3)", "rms_norm(v1, [2], weight=v3)"})
    EXPECT_EQ(hazard(call), "none") << call;
}

TEST(Builtin, AScenarioCanBeCutBeforeTheChangeThatBreaksIt) {
  const auto program = [](const std::string& size) {
    return parsed("v0: float32[4] = arange()", "v1: bool = view(v0, [" + size + "]) return(v1)",
                  "call() call() resize(4, 5) call()");
  };
  EXPECT_FALSE(builtin::validated(program("4")));
  EXPECT_EQ(builtin::validated(program("4"), builtin::RefusedStep::Cut).value().scenario.size(), 2);
  EXPECT_EQ(builtin::validated(program("-1"), builtin::RefusedStep::Cut).value().scenario.size(),
            4);
  EXPECT_FALSE(builtin::validated(program("3"), builtin::RefusedStep::Cut));
}

TEST(Builtin, AWeightThatAGradientFlowsThroughCannotBeOptimized) {
  const Program program = parse_program(R"(family module regions { r0: module() }
    inputs { v0: float32[2] = arange() requires_grad v1: float32[2] = arange() as parameter }
    function { copy_(v1, v0) v2: float32[2] = add(v1, 1) return(v2) }
    scenario { call() backward() optimize() })");
  EXPECT_THAT(builtin::run(program).refusal.value().reason, HasSubstr("non-leaf"));
}

TEST(Builtin, ProbesMoveOnlyWhatIsInexact) {
  const Program program =
      valid("v0: float32[3] = arange()", "v1: bool = mul(v0, 3) v2: bool = exp(v0) return(v1, v2)");
  const Observation native = builtin::run(program).observation;
  EXPECT_EQ(builtin::reference_for(program, {}).snapshots.at(1).dtype_name, "float64");
  for (size_t number = 0; number < kProbes; ++number) {
    const Observation probe = builtin::reference_for(program, Probe{number, kProbeUlps});
    EXPECT_EQ(probe.snapshots.at(0).elements.reals(), native.snapshots.at(0).elements.reals());
    EXPECT_NE(probe.snapshots.at(1).elements.reals(), native.snapshots.at(1).elements.reals());
    EXPECT_NEAR(probe.snapshots[1].elements.reals().at(2),
                native.snapshots[1].elements.reals().at(2), 1e-5);
  }
}

}  // namespace
}  // namespace torchrift::test
