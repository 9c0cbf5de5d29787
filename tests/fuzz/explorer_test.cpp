#include "fuzz/explorer.h"

#include <gmock/gmock.h>

#include "subjects/programs/subject.h"
#include "tests/helpers/programs.h"
#include "tests/helpers/workers.h"

namespace torchrift::test {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

class Exploring : public ::testing::Test {
 protected:
  /// A family earns its first time in Inductor with a program on the cheap routes.
  void SetUp() override { EXPECT_THAT(results_of(doubling()), ElementsAre(Pair("aot", "pass"))); }

  static Program doubling() {
    return valid("v0: float32[2] = arange()", "v1: bool = mul(v0, 2) return(v1)");
  }

  std::map<std::string, std::string> results_of(const Program& program) {
    return explorer_.examine(*subject_of(program)).results;
  }

  double novelty_of(const Program& program) { return explorer_.novelty(*subject_of(program)); }

 private:
  Reached reached_;
  Explorer explorer_{
      shared_worker(), reached_, {.routes = {&route_named("aot"), &route_named("inductor")}}, true};
};

TEST_F(Exploring, APassThroughInductorStandsForAotAndSpendsTheFamilysTime) {
  EXPECT_THAT(results_of(doubling()), ElementsAre(Pair("inductor", "pass")));
  EXPECT_THAT(results_of(sample_program()), ElementsAre(Pair("aot", "pass")));
}

TEST_F(Exploring, ASituationThatNoProgramHasMetOutweighsNewOperatorsOnce) {
  const Program cast = valid("v0: float32[2] = arange()",
                             "v1: bool = to(v0, int64) v2: bool = to(v1, float32) return(v2)");
  const Program unseen =
      valid("v0: int64[2] = arange()",
            "v1: bool = neg(v0) v2: bool = abs(v1) v3: bool = sum(v2) return(v3)");
  EXPECT_GT(novelty_of(cast), novelty_of(unseen));
  results_of(cast);
  EXPECT_LT(novelty_of(cast), novelty_of(unseen));
}

TEST_F(Exploring, ANewOperatorOutweighsKnownOnesInARareDType) {
  const char* known = "v1: bool = mul(v0, 2) v2: bool = add(v1, 1) v3: bool = sum(v2) return(v3)";
  results_of(valid("v0: float32[2] = arange()", known));
  EXPECT_GT(
      novelty_of(valid("v0: float32[2] = arange()",
                       "v1: bool = mul(v0, 2) v2: bool = sin(v1) v3: bool = sum(v2) return(v3)")),
      novelty_of(valid("v0: complex64[2] = arange()", known)));
}

TEST(BackEnds, EachGetsProgramsOfItsOwn) {
  Reached reached;
  Explorer explorer(shared_worker(), reached,
                    {.routes = {&route_named("inductor"), &route_named("triton")}}, true);
  const SubjectPtr program =
      subject_of(valid("v0: float32[2] = arange()", "v1: bool = mul(v0, 2) return(v1)"));
  for (const char* route : {"inductor", "triton", "inductor"})
    EXPECT_THAT(explorer.examine(*program).results, ElementsAre(Pair(route, "pass")));
}

TEST_F(Exploring, AFrozenProgramTakesAotToo) {
  Program frozen = doubling();
  frozen.options.emplace("freezing");
  EXPECT_THAT(results_of(frozen), ElementsAre(Pair("aot", "pass"), Pair("inductor", "pass")));
}

TEST_F(Exploring, AProgramThatMustRaiseTakesAotToo) {
  Program wrong = parsed("v0: float32[2] = arange()", "v1: bool = view(v0, [3]) return(v1)");
  wrong.is_wrong = true;
  EXPECT_THAT(results_of(wrong), ElementsAre(::testing::Key("aot"), Pair("inductor", "pass")));
}

TEST_F(Exploring, AnOperatorThatTheTargetLacksIsNotTheErrorThatIsMeant) {
  Program wrong = parsed("v0: float32[2] = arange()", "v1: bool = view(v0, [3]) return(v1)");
  wrong.is_wrong = true;
  shared_worker().run(
      "import torch\ndef main(observe):\n"
      "    torch.Tensor.view = lambda *_: torch.lacking_operator\n");
  EXPECT_THAT(results_of(wrong), ::testing::IsEmpty());
}

TEST_F(Exploring, WhatEagerRejectsIsNotSoughtAgain) {
  const Program invalid =
      parsed("v0: float32[2] = arange()", "v1: bool = view(v0, [3]) return(v1)");
  ASSERT_GT(novelty_of(invalid), 0);
  EXPECT_THAT(results_of(invalid), ::testing::IsEmpty());
  EXPECT_EQ(novelty_of(invalid), 0);
}

TEST(Narrowing, ACaseKeepsOnlyWhatComputesTheWrongValueAndTheRestStaysNew) {
  const Program fan =
      valid("v0: float32[2] = arange()", "v1: bool = sin(v0) v2: bool = mul(v0, 3) return(v1, v2)");
  Reached reached;
  Explorer explorer(shared_worker(), reached,
                    {.routes = {&route_named("backend:backends:wrong_mul")}}, true);
  const Examined examined = explorer.examine(*subject_of(fan));
  EXPECT_THAT(examined.operator_calls, ElementsAre(Pair(::testing::_, 2)));
  EXPECT_EQ(examined.discrepancy.value().original, subject_of(fan)->text());
  EXPECT_THAT(examined.discrepancy.value().reduced, ::testing::Not(::testing::HasSubstr("sin")));
  EXPECT_EQ(explorer.rarity(family_named("tensor"), "sin"), 1);
  EXPECT_LT(explorer.rarity(family_named("tensor"), "mul"), 1);
}

}  // namespace
}  // namespace torchrift::test
