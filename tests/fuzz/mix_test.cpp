#include "fuzz/mix.h"

#include <gtest/gtest.h>

#include "fuzz/reached.h"
#include "subjects/programs/subject.h"
#include "tests/helpers/programs.h"

namespace torchrift::test {
namespace {

Examined fruitful() { return {.entry = {"tensor", "", {1, 2, 3}}, .costs = {.cheap = 1}}; }

TEST(Mix, FavoursTheFamilyThatReachesMoreAndStarvesNone) {
  Mix mix({.families = {{&family_named("tensor"), 1}, {&family_named("alias"), 1}}});
  for (int i = 0; i < 20; ++i) {
    mix.learn(fruitful(), Origin::Generated);
    mix.learn({.entry = {"alias"}, .costs = {.cheap = 1}}, Origin::Generated);
  }
  Rng rng(1);
  int barren = 0;
  for (int i = 0; i < 300; ++i) barren += mix.generate(rng)->family() == "alias" ? 1 : 0;
  EXPECT_GT(barren, 60);
  EXPECT_LT(barren, 120);
}

TEST(Mix, SharesTimeAndCountsTriageAgainstItsFamily) {
  Mix mix({.families = {{&family_named("tensor"), 1}, {&family_named("alias"), 1}}});
  for (int i = 0; i < 100; ++i) {
    for (const char* family : {"tensor", "alias"})
      mix.learn({.entry = {family}, .costs = {.cheap = 1}}, Origin::Generated);
  }
  mix.charge("tensor", 800);
  Rng rng(1);
  int dear = 0;
  for (int i = 0; i < 200; ++i) dear += mix.generate(rng)->family() == "tensor" ? 1 : 0;
  EXPECT_GT(dear, 8);
  EXPECT_LT(dear, 35);
}

TEST(Mix, MutatesMoreWhenMutantsReachMore) {
  const auto share_when_best_is = [](Origin best) {
    Mix mix({.families = {{&family_named("tensor"), 1}}});
    for (const Origin origin : {Origin::Generated, Origin::Mutated})
      mix.learn(origin == best ? fruitful() : Examined{.costs = {.cheap = 1}}, origin);
    return mix.mutated_share();
  };
  EXPECT_DOUBLE_EQ(share_when_best_is(Origin::Generated), 0.1);
  EXPECT_DOUBLE_EQ(share_when_best_is(Origin::Mutated), 0.5);
}

TEST(Mix, ScreeningReachesMoreFeaturesWithAsManyPrograms) {
  const auto features_reached = [](bool is_screened) {
    Reached reached;
    const Mix::Guide guide{[&](const Subject& program) {
      return reached.novelty(hashed_features(program, Depth::Cheap));
    }};
    const Mix mix({.families = {{&family_named("alias"), 1}}}, is_screened ? guide : Mix::Guide{});
    Rng rng(1);
    double count = 0;
    for (int i = 0; i < 100; ++i)
      count += static_cast<double>(
          reached.add(hashed_features(*mix.generate(rng), Depth::Cheap)).size());
    return count;
  };
  EXPECT_GT(features_reached(true), 1.2 * features_reached(false));
}

TEST(Mix, FansThatAreDrawnTowardTheNewReachMoreOperators) {
  const auto operators_reached = [](bool is_guided, uint64_t seed) {
    Reached reached;
    Mix::Guide guide;
    if (is_guided) {
      guide.is_new = [&](const Family&, const std::string& feature) {
        return !reached.has(hashed_feature(feature, Depth::Cheap));
      };
    }
    const Mix mix({.families = {{&family_named("tensor"), 1}}}, guide);
    Rng rng(seed);
    std::set<Part> parts;
    for (int i = 0; i < 50; ++i) {
      const SubjectPtr program = mix.generate(rng);
      reached.add(hashed_features(*program, Depth::Cheap));
      if (program->parts().size() >= 12) parts.merge(program->parts());  // a fan
    }
    return static_cast<double>(parts.size());
  };
  // One seed's ratio sways with the number of its fans.
  double guided = 0;
  double unguided = 0;
  for (uint64_t seed = 1; seed <= 3; ++seed) {
    guided += operators_reached(true, seed);
    unguided += operators_reached(false, seed);
  }
  EXPECT_GT(guided, 1.3 * unguided);
}

}  // namespace
}  // namespace torchrift::test
