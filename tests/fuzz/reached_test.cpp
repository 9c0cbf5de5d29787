#include "fuzz/reached.h"

#include <gmock/gmock.h>

#include "subjects/programs/subject.h"
#include "tests/helpers/programs.h"

namespace torchrift::test {
namespace {

using ::testing::ElementsAre;

SubjectPtr reducing(const std::string& type, const std::string& arguments) {
  return subject_of(
      valid("v0: " + type + " = arange()", "v1: bool = sum(v0, " + arguments + ") return(v1)"));
}

TEST(Reached, ReportsEachCounterOnce) {
  Reached reached;
  EXPECT_THAT(reached.add({3, 5, 3}), ElementsAre(3, 5));
  EXPECT_THAT(reached.add({5, kFeatureCount + 3, kFeatureCount + 4}), ElementsAre(4));
}

TEST(Reached, AFeatureLosesItsPullWithEachTry) {
  Reached reached;
  const double unseen = reached.rarity({1});
  reached.add({1, 2});
  reached.add({2});
  reached.exhaust({3});
  EXPECT_GT(unseen, reached.rarity({1}));
  EXPECT_GT(reached.rarity({1}), reached.rarity({2}));
  EXPECT_EQ(reached.rarity({3}), 0);
}

TEST(Reached, TellsProgramsApartAsTheirKernelsDiffer) {
  Reached reached;
  const SubjectPtr known = reducing("float32[2, 32]", "dim=1");
  reached.add(hashed_features(*known, Depth::Cheap));
  const auto novelty = [&](const SubjectPtr& program) {
    return reached.novelty(hashed_features(*program, Depth::Cheap));
  };
  EXPECT_EQ(novelty(known), 0);
  EXPECT_EQ(novelty(reducing("float32[64, 3]", "dim=0")), 0);
  EXPECT_GT(novelty(reducing("float32[2, 33]", "dim=-1")), 0);
  EXPECT_GT(novelty(reducing("float16[2, 32]", "dim=1")), 0);
  EXPECT_GT(novelty(reducing("float32[2, 32]", "dim=1, keepdim=true")), 0);
  EXPECT_GT(reached.novelty(hashed_features(*known, Depth::Codegen)), 0);
}

TEST(Reached, AnOperandBelowZeroIsAPathOfItsOwn) {
  const auto paths = [](const std::string& fill) {
    return subject_of(valid("v0: float32[4] = " + fill, "v1: bool = sin(v0) return(v1)"))->paths();
  };
  EXPECT_EQ(paths("arange()"), paths("integers(1, 1, 5)"));
  EXPECT_EQ(paths("normal(1)"), paths("integers(1, -4, 5)"));
  EXPECT_NE(paths("normal(1)"), paths("arange()"));
}

TEST(Reached, TwinsThatDifferInAnotherWayAreAnotherSituation) {
  const auto situations = [](const std::string& change) {
    return subject_of(valid("v0: float32[2, 2] = arange()", "v1: bool = sin(v0) return(v1)",
                            "call() restart() " + change + " call()"))
        ->situations();
  };
  EXPECT_EQ(situations("resize(2, 3)"), situations("resize(2, 4)"));
  EXPECT_NE(situations("resize(2, 3)"), situations("refill()"));
}

TEST(Reached, ANumberThatIsReadCountsByItsSignAndOnlyWhenCaptured) {
  const auto situations = [](const std::string& value, bool is_captured) {
    Program program = valid("v0: int64[] = values(" + value + ")",
                            "v1: int64 = item(v0) v2: bool = add(v0, v1) return(v2)");
    if (is_captured) program.options.emplace("capture_data");
    return subject_of(program)->situations();
  };
  EXPECT_EQ(situations("2", true), situations("5", true));
  EXPECT_NE(situations("2", true), situations("-2", true));
  EXPECT_EQ(situations("2", false), situations("-2", false));
}

}  // namespace
}  // namespace torchrift::test
