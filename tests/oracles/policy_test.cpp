#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "oracles/oracles.h"
#include "oracles/scrub.h"

namespace torchrift {
namespace {

Observation holding(const std::vector<double>& values, Role role = Role::Output) {
  return {.snapshots = {{.role = role,
                         .name = "t",
                         .dtype_name = "float32",
                         .shape = {std::ssize(values)},
                         .elements = Elements(values)}}};
}

Observation holding(double value, Role role = Role::Output) {
  return holding(std::vector{value}, role);
}

struct Runs {
  Observation float64;
  Observation probe;
  /// Eager's own, unless it is given.
  std::optional<Observation> control;
};

Verdict judged(const Observation& eager, const Observation& other, const Runs& runs,
               const Promises& promises = {}) {
  References references([&](std::optional<Probe> probe) {
    if (!probe) return runs.float64;
    return probe->ulps == 0 ? runs.control.value_or(eager) : runs.probe;
  });
  return judge({eager, other, references, promises});
}

Verdict judged(double other, double float64, double probe) {
  return judged(holding(1.5), holding(other), {holding(float64), holding(probe)});
}

TEST(NumericPolicy, AFailureNeedsAllThreeConditions) {
  EXPECT_TRUE(judged(1.6, 1.5000001, 1.5000002).failed());
  EXPECT_TRUE(judged(1.500001, 1.5000001, 1.5000002).passed());
  EXPECT_EQ(judged(1.6, 1.55, 1.48).reason, "no further from float64 than eager");
  EXPECT_EQ(judged(1.6, 1.5000001, 1.55).reason, "ill-conditioned");
}

TEST(NumericPolicy, AReferenceThatDoesNotReproduceEagerExcusesNothing) {
  EXPECT_TRUE(judged(73, 73, 1.5000002).failed());
  const Runs without_tangents{holding(0), holding(0), holding(0)};
  EXPECT_TRUE(judged(holding(3), holding(0), without_tangents).failed());
  // Generated code may round otherwise, and nothing is left to tell by.
  EXPECT_EQ(judged(holding(3), holding(0), without_tangents, {.kernels = false}).result,
            Verdict::Result::NotTried);
}

TEST(NumericPolicy, AnOverflowExcusesOnlyItsOwnElement) {
  const double infinity = std::numeric_limits<double>::infinity();
  const Observation eager = holding({infinity, 1.5});
  Runs runs{holding({1e39, 1.5}), eager};
  runs.float64.saw_non_finite = true;
  EXPECT_TRUE(judged(eager, holding({3e38, 1.5}), runs).is_sound());
  EXPECT_TRUE(judged(eager, holding({infinity, 2.5}), runs).failed());
}

TEST(NumericPolicy, EqualRunsNeedNoReferences) {
  const Observation nan = holding(std::nan(""));
  References references([](std::optional<Probe>) -> std::optional<Observation> {
    ADD_FAILURE();
    return std::nullopt;
  });
  EXPECT_TRUE(judge({nan, nan, references}).passed());
}

TEST(NumericPolicy, AGradientThroughAnInfinityIsNotCompared) {
  const Observation eager = holding(1, Role::Gradient);
  Runs runs{eager, eager};
  EXPECT_TRUE(judged(eager, holding(2, Role::Gradient), runs).failed());
  runs.float64.saw_non_finite = true;
  EXPECT_TRUE(judged(eager, holding(2, Role::Gradient), runs).skipped());
}

TEST(NumericPolicy, AMissingGradientStandsForZerosExceptToAnOptimizer) {
  Observation zero = holding(0, Role::Gradient);
  const Observation one = holding(1, Role::Gradient);
  EXPECT_TRUE(judged(zero, {}, {}).passed());
  EXPECT_TRUE(judged({}, zero, {}).passed());
  EXPECT_TRUE(judged(one, {}, {one, one}).failed());
  EXPECT_TRUE(judged({}, one, {}).failed());
  zero.snapshots[0].is_optimized = true;
  EXPECT_EQ(judged(zero, {}, {}).symptom.message, kNoneForZeros);
  EXPECT_EQ(judged({}, zero, {}).symptom.message, kZerosForNone);
}

TEST(Exceptions, OnlySymbolicTracingMayRefuseAProxyAsASize) {
  const Failure failure{.type = "TypeError",
                        .message = "ones(): type must be tuple of ints,but got Proxy"};
  EXPECT_TRUE(declared_limit(failure, {Demand::Fx}));
  EXPECT_FALSE(declared_limit(failure, {Demand::Export}));
}

TEST(Exceptions, OnlyADeclaredRefusalIsASkip) {
  const auto verdict = [](Failure failure) {
    return judged({}, {.outcome = Outcome::Raised, .failure = std::move(failure)}, {},
                  {.demands = {Demand::Export, Demand::UsersExport, Demand::UsersTorchScript}});
  };
  const std::string refusal = "torch._dynamo.exc.Unsupported: a branch\n";
  EXPECT_EQ(verdict({.type = "Unsupported", .caught_as = {"Unsupported"}}).reason, "not one graph");
  EXPECT_TRUE(verdict({.type = "AssertionError", .traceback = refusal}).failed());
  EXPECT_TRUE(verdict({.type = "RuntimeError",
                       .message = "false INTERNAL ASSERT FAILED",
                       .traceback = "torch/jit/_script.py"})
                  .failed());
  EXPECT_TRUE(verdict({.message = "Guard failed: n > 1"}).skipped());
  EXPECT_TRUE(verdict({.message = "Guard failed: n > 1", .was_promised = true}).failed());
}

TEST(Exceptions, AFullDiskIsNoFinding) {
  const Observation other{
      .outcome = Outcome::Raised,
      .failure = {.type = "OSError", .message = "[Errno 28] No space left on device"}};
  EXPECT_EQ(judged({}, other, {}).result, Verdict::Result::Broken);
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
