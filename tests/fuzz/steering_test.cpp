#include "fuzz/steering.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "routes/routes.h"
#include "subjects/programs/subject.h"
#include "tests/helpers/programs.h"

namespace torchrift::test {
namespace {

/// Of a hundred programs with a `neg` of this dtype, those in which the route still gets it.
int kept(const char* dtype, const char* route, const Avoided& cause) {
  int count = 0;
  for (int size = 1; size <= 100; ++size) {
    const SubjectPtr program =
        subject_of(valid(fmt::format("v0: {}[{}] = arange()", dtype, size),
                         "v1: bool = neg(v0) v2: bool = abs(v1) return(v2)"));
    const SubjectPtr steered = steered_away(*program, route_named(route), {cause});
    EXPECT_TRUE(!steered || steered->parts().contains({"operator", "abs"}));
    count += !steered || steered->parts().contains({"operator", "neg"}) ? 1 : 0;
  }
  return count;
}

TEST(Steering, AvoidsMostOfTheExtentAndNothingElse) {
  const Avoided cause{{.operators = {"neg"}, .extent = {.passes = {"neg dtype=int64"}}},
                      "aot",
                      {{"export", "agrees"}, {"jit", "differs"}}};
  for (const char* route : {"aot", "inductor", "jit"}) {
    EXPECT_GT(kept("float32", route, cause), 3) << route;
    EXPECT_LT(kept("float32", route, cause), 30) << route;
  }
  for (const char* route : {"dynamo", "export", "fx"})
    EXPECT_EQ(kept("float32", route, cause), 100) << route;
  EXPECT_EQ(kept("int64", "aot", cause), 100);
  EXPECT_EQ(kept("float32", "aot", {{{"neg"}, {Trait::Autograd}}, "aot"}), 100);
}

TEST(Steering, KeepsACauseWithManyCasesInFewerPrograms) {
  const Avoided young{.essentials = {{"neg"}}, .stage = "aot", .cases = 3};
  Avoided old = young;
  old.cases = 100;
  EXPECT_LT(2 * kept("float32", "aot", old), kept("float32", "aot", young));
}

}  // namespace
}  // namespace torchrift::test
