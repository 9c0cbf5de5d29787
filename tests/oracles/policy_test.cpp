#include <gtest/gtest.h>

#include <cmath>

#include "oracles/oracles.h"
#include "oracles/scrub.h"

namespace torchrift {
namespace {

Observation holding(double value, Role role = Role::Output) {
  return {.snapshots = {{.role = role, .name = "t", .dtype_name = "float32", .reals = {value}}}};
}

Verdict judged(const Observation& eager, const Observation& other, const References& references) {
  return judge({eager, other, [&]() -> const References& { return references; }});
}

TEST(NumericPolicy, AFailureNeedsAllThreeConditions) {
  const auto verdict = [](double other, double float64, double probe) {
    return judged(holding(1.5), holding(other),
                  {.float64 = holding(float64), .probes = {holding(probe)}});
  };
  EXPECT_TRUE(verdict(1.6, 1.5000001, 1.5000002).failed());
  EXPECT_TRUE(verdict(1.500001, 1.5000001, 1.5000002).passed());
  EXPECT_EQ(verdict(1.6, 1.55, 1.5000002).reason, "no further from float64 than eager");
  EXPECT_EQ(verdict(1.6, 1.5000001, 1.55).reason, "ill-conditioned");
}

TEST(NumericPolicy, EqualRunsNeedNoReferences) {
  const Observation nan = holding(std::nan(""));
  EXPECT_TRUE(judge({nan, nan, nullptr}).passed());
}

TEST(NumericPolicy, AGradientThroughAnInfinityIsNotCompared) {
  const Observation eager = holding(1, Role::Gradient);
  References references{.float64 = eager};
  EXPECT_TRUE(judged(eager, holding(2, Role::Gradient), references).failed());
  references.saw_non_finite = true;
  EXPECT_TRUE(judged(eager, holding(2, Role::Gradient), references).skipped());
}

TEST(NumericPolicy, AMissingGradientStandsForZeros) {
  const Observation zero = holding(0, Role::Gradient);
  const Observation one = holding(1, Role::Gradient);
  EXPECT_TRUE(judged(zero, {}, {}).passed());
  EXPECT_TRUE(judged({}, zero, {}).passed());
  EXPECT_TRUE(judged(one, {}, {.float64 = one}).failed());
  EXPECT_TRUE(judged({}, one, {}).failed());
}

TEST(Exceptions, AFullDiskIsNoFinding) {
  const Observation other{
      .outcome = Outcome::Raised,
      .failure = {.type = "OSError", .message = "[Errno 28] No space left on device"}};
  EXPECT_EQ(judged({}, other, {}).reason, "the disk is full");
}

TEST(Scrub, KeepsTheCauseAndDropsTheProgram) {
  EXPECT_EQ(scrub("shape '[2, s77]' is invalid for input of size 12\n\nmore"),
            "shape '[]' is invalid for input of size N");
  EXPECT_EQ(scrub("expected torch.int8 but got torch.bfloat16"),
            scrub("expected torch.bool but got torch.float32"));
  EXPECT_EQ(scrub("C++ compile error\n\nCommand:\ng++ /tmp/a/b.cpp\n/tmp/a/b.cpp:9:3: error: "
                  "‘tmp12’ was not declared in this scope"),
            "'tmp' was not declared in this scope");
  EXPECT_EQ(scrub("modified: [torch.LongTensor [2]] is at version 1"),
            scrub("modified: [CPUBoolType [3]], which is output 0"));
  EXPECT_NE(scrub("unsupported operand"), scrub("unknown operand"));
}

TEST(Scrub, AnInternalAssertionIsKnownByItsFileAndNotByItsOperator) {
  const auto failed = [](const std::string& file, const std::string& op) {
    return scrub("0 INTERNAL ASSERT FAILED at \"/src/jit/" + file +
                 "\":623, please report a bug to PyTorch. No op for aten::" + op + ", given int");
  };
  EXPECT_EQ(failed("alias.cpp", "ne"), "N INTERNAL ASSERT FAILED in alias.cpp: No op for OP");
  EXPECT_EQ(failed("alias.cpp", "where"), failed("alias.cpp", "ne"));
  EXPECT_NE(failed("tracer.cpp", "ne"), failed("alias.cpp", "ne"));
}

}  // namespace
}  // namespace torchrift
