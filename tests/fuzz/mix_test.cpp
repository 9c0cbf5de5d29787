#include "fuzz/mix.h"

#include <gtest/gtest.h>

#include "fuzz/reached.h"
#include "program/text.h"
#include "subjects/programs/subject.h"
#include "tests/helpers/programs.h"

namespace torchrift::test {
namespace {

Examined fruitful() { return {.entry = {"tensor", "", {1, 2, 3}}, .costs = {.cheap = 1}}; }

auto rarity_in(const Reached& reached) {
  return [&reached](const Family&, const std::string& feature) {
    return reached.rarity_of(hashed_feature(feature, Depth::Cheap));
  };
}

/// The seconds that `tensor` gets for each one of `fx`, when their programs cost and reach so much.
double time_ratio(double share, const Examined& of_tensor, const Examined& of_fx) {
  Mix mix({.families = {{&family_named("tensor"), share}, {&family_named("fx"), 1}}});
  Rng rng(1);
  std::map<std::string, double> seconds;
  for (int i = 0; i < 300; ++i) {
    const Examined& examined = mix.generate(rng)->family() == "tensor" ? of_tensor : of_fx;
    mix.learn(examined, Origin::Generated);
    seconds[examined.entry.family] += examined.costs.cheap;
  }
  return seconds["tensor"] / seconds["fx"];
}

Examined reaching(const char* family, size_t features, double seconds) {
  return {.entry = {family, "", std::vector<uint32_t>(features)}, .costs = {.cheap = seconds}};
}

TEST(Mix, FavoursTheFamilyThatReachesMoreAndStarvesNone) {
  EXPECT_NEAR(time_ratio(1, reaching("tensor", 3, 1), reaching("fx", 0, 1)), 1.5, 0.1);
}

TEST(Mix, SharesTimeAndNotPrograms) {
  EXPECT_NEAR(time_ratio(2, reaching("tensor", 0, 4), reaching("fx", 0, 1)), 2, 0.1);
}

TEST(Mix, DearProgramsThatReachAsMuchASecondLoseNoTime) {
  EXPECT_NEAR(time_ratio(1, reaching("tensor", 40, 4), reaching("fx", 10, 1)), 1, 0.1);
}

TEST(Mix, OneHangDoesNotShutAFamilyOut) {
  Mix mix({.families = {{&family_named("tensor"), 1}, {&family_named("fx"), 1}}});
  mix.learn(reaching("tensor", 0, 300), Origin::Generated);
  for (int i = 0; i < 6; ++i) mix.learn(reaching("fx", 0, 1), Origin::Generated);
  Rng rng(1);
  EXPECT_EQ(mix.generate(rng)->family(), "tensor");
}

TEST(Mix, AMutantMustBeAsNovelAsAFreshProgram) {
  const SubjectPtr mutant = subject_of(sample_program());
  const auto is_kept = [&](double own) {
    const Mix mix({.families = {{&family_named("tensor"), 1}}},
                  {[&](const Subject& program) { return &program == mutant.get() ? own : 0.5; }});
    Rng rng(1);
    return mix.worthy_mutant([&] { return SubjectPtr(mutant); }, rng) != nullptr;
  };
  EXPECT_TRUE(is_kept(0.6));
  EXPECT_FALSE(is_kept(0.4));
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
  const auto features_reached = [](bool is_screened, uint64_t seed) {
    Reached reached;
    const Mix::Guide guide{[&](const Subject& program) {
      return reached.novelty(hashed_features(program, Depth::Cheap));
    }};
    const Mix mix({.families = {{&family_named("alias"), 1}}}, is_screened ? guide : Mix::Guide{});
    Rng rng(seed);
    double count = 0;
    for (int i = 0; i < 100; ++i)
      count += static_cast<double>(
          reached.add(hashed_features(*mix.generate(rng), Depth::Cheap)).size());
    return count;
  };
  double screened = 0;
  double plain = 0;
  for (const uint64_t seed : {1, 2, 3, 4}) {
    screened += features_reached(true, seed);
    plain += features_reached(false, seed);
  }
  EXPECT_GT(screened, 1.15 * plain);
}

TEST(Mix, FansThatAreDrawnTowardTheNewReachMoreOperators) {
  const auto operators_reached = [](bool is_guided, uint64_t seed) {
    Reached reached;
    Mix::Guide guide;
    if (is_guided) guide.rarity = rarity_in(reached);
    Mix mix({.families = {{&family_named("tensor"), 1}}}, guide);
    Rng rng(seed);
    std::set<Part> parts;
    for (int i = 0; i < 50; ++i) {
      const SubjectPtr program = mix.generate(rng);
      reached.add(hashed_features(*program, Depth::Cheap));
      mix.learn(fruitful(), Origin::Generated);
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

TEST(Mix, SweepsArePlainAndEndWhenTheOperatorsAreTried) {
  const auto sweep_with = [](double rarity) {
    Rng rng(1);
    return family_named("tensor").generate_toward(rng, [=](const auto&) { return rarity; }, 0);
  };
  const Program sweep = parse_program(sweep_with(1)->text());
  EXPECT_GT(sweep.body.size(), 20);
  EXPECT_FALSE(sweep.has_step<Backward>() || sweep.options.contains("dynamic"));
  EXPECT_LE(parse_program(sweep_with(0.3)->text()).body.size(), 20);
}

TEST(Mix, ProgramsThatAreDrawnTowardTheNewMeetMoreSituations) {
  const auto situations_met = [](bool is_guided) {
    Reached reached;
    Mix::Guide guide;
    if (is_guided) guide.rarity = rarity_in(reached);
    Mix mix({.families = {{&family_named("tensor"), 1}}}, guide);
    Rng rng(1);
    std::map<std::string, double> met;
    for (int i = 0; i < 50; ++i) {
      const SubjectPtr program = mix.generate(rng);
      reached.add(hashed_features(*program, Depth::Cheap));
      mix.learn(fruitful(), Origin::Generated);
      met.merge(program->situations());
    }
    double total = 0;
    for (const auto& [name, weight] : met) total += weight;
    return total;
  };
  EXPECT_GT(situations_met(true), 1.2 * situations_met(false));
}

TEST(Mix, PythonProgramsThatAreDrawnTowardTheNewReachMoreRules) {
  const auto rules_reached = [](bool is_guided) {
    Reached reached;
    Mix::Guide guide;
    if (is_guided) guide.rarity = rarity_in(reached);
    const Mix mix({.families = {{&family_named("python"), 1}}}, guide);
    Rng rng(1);
    std::set<Part> parts;
    for (int i = 0; i < 100; ++i) {
      const SubjectPtr program = mix.generate(rng);
      reached.add(hashed_features(*program, Depth::Cheap));
      parts.merge(program->parts());
    }
    return static_cast<double>(parts.size());
  };
  EXPECT_GT(rules_reached(true), 1.1 * rules_reached(false));
}

}  // namespace
}  // namespace torchrift::test
