// The text form, the rules, the generator and the reducer, without Pyro.

#include <gmock/gmock.h>

#include <algorithm>

#include "program/pyro/rules.h"
#include "program/text.h"
#include "reducer/pyro/reduce.h"
#include "subjects/pyro/essentials.h"
#include "tests/pyro/models.h"

namespace torchrift::test {
namespace {

using namespace pyro;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

void expect_refusal(const std::string& records, const std::string& problem) {
  EXPECT_THAT([&] { model(records); }, ThrowsMessage<ParseError>(HasSubstr(problem))) << records;
}

TEST(ModelText, RoundTripsWhatIsGeneratedMutatedAndCrossed) {
  const std::vector<Model> models = random_models(200);
  Rng rng(2);
  int changed = 0;
  for (const Model& fresh : models) {
    const Model mutant = mutate(fresh, rng).value_or(fresh);
    const Model child = cross(fresh, rng.pick(models), rng).value_or(fresh);
    changed += mutant != fresh && child != fresh ? 1 : 0;
    for (const Model& each : {fresh, mutant, child})
      EXPECT_EQ(parse_model(to_text(each)), each) << to_text(each);
  }
  EXPECT_GT(changed, 150);
}

TEST(ModelText, NamesWhatIsWrong) {
  expect_refusal("site law=os.system", "line 2: expected one of Categorical");
  expect_refusal("site\nsite colour=red", "line 3: unknown field 'colour'");
  expect_refusal("scale weights=1,nan", "expected numbers for 'weights'");
  expect_refusal("parent site=0", "must follow its site");
  expect_refusal("site in=7", "unknown scope");
  expect_refusal("site\nparent site=9", "unknown parent");
  expect_refusal("site is=summed\nsite\nparent site=5 picked-by=0", "cannot be picked");
  expect_refusal("plate size=4\nsite is=summed size=5 in=0\nsite is=summed size=5 in=0",
                 "too large");
}

TEST(ModelRules, AreThoseOfPyro) {
  expect_refusal("plate size=2\nsite is=parallel in=0\nsite\nparent site=0", "leaves a plate");
  expect_refusal("plate size=2\nsite is=summed\nsite is=sequential in=0", "more global");
  expect_refusal(R"(plate size=2
                    plate size=2 dim=2
                    site is=summed in=0
                    site is=summed in=1
                    site in=0,1
                      parent site=0
                      parent site=1)",
                 "two paths");
  expect_refusal("scale weights=2\nsite is=summed\nsite in=0\nparent site=0", "common scale");
  expect_refusal("chain size=3 markov\nsite is=summed in=0\nparent site=0 chain=0 lag=2",
                 "history");
  expect_refusal("chain size=2 markov\nsite is=parallel in=0\nsite\nparent site=0", "history");
  EXPECT_NO_THROW(model("chain size=2 markov\nsite is=sequential in=0\nsite\nparent site=0"));
  const std::string grid = "\nsite is=summed in=0,1\nparent site=0 chain=0 lag=1";
  expect_refusal("chain size=2 markov\nchain size=2 markov" + grid, "history");
  EXPECT_NO_THROW(model("chain size=2 markov\nchain size=2 markov keep" + grid));
}

TEST(ModelGenerator, ReachesEveryConstruct) {
  std::string all;
  for (const Model& each : random_models(500)) all += to_text(each);
  for (const char* word :
       {"Dirichlet", "OneHot",      "Binomial",    "Bernoulli",     "is=point",
        "is=drawn",  "is=summed ",  "is=parallel", "is=sequential", "summed-in-sequence",
        "subsample", " sequential", "dim=3",       "history=2",     "keep",
        "lag=2",     "mask axis",   "scale axis",  "vindex",        "expand",
        "picked-by"})
    EXPECT_NE(all.find(word), std::string::npos) << word;
}

bool masks_an_enumerated_site(const Model& model) {
  return std::ranges::any_of(model.sites, [&](const Site& site) {
    return site.is_guide_enumerated() && std::ranges::any_of(site.scopes, [&](int scope) {
             return model.scopes[scope].kind == Scope::Kind::Mask;
           });
  });
}

TEST(ModelReducer, AsksOnlyAboutValidModelsAndEndsAtOneForm) {
  int reduced = 0;
  for (const Model& start : random_models(200)) {
    if (!masks_an_enumerated_site(start)) continue;
    ++reduced;
    const Model small = reduce(start, {.is_interesting =
                                           [](const Model& candidate) {
                                             EXPECT_EQ(problem_with(candidate), "");
                                             return masks_an_enumerated_site(candidate);
                                           }})
                            .program;
    EXPECT_THAT(to_text(small), ::testing::MatchesRegex("family pyro\nmask weights=[01]\n"
                                                        "site law=Categorical is=parallel in=0\n"));
    const Essentials essentials = essentials_of(small);
    EXPECT_THAT(essentials.operators, ElementsAre("mask"));
    EXPECT_THAT(essentials.traits, ElementsAre(Trait::Enumeration));
    EXPECT_FALSE(masks_an_enumerated_site(without_essentials(start, essentials).value()));
  }
  EXPECT_GT(reduced, 10);
}

}  // namespace
}  // namespace torchrift::test
