// The text form, the types, the generator and the reducer, without PyTorch.

#include <gmock/gmock.h>

#include <algorithm>

#include "program/flow/types.h"
#include "program/text.h"
#include "reducer/flow/reduce.h"
#include "subjects/flow/essentials.h"
#include "tests/flow/flows.h"

namespace torchrift::test {
namespace {

using namespace flow;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

void expect_refusal(const std::string& records, const std::string& problem) {
  EXPECT_THAT([&] { flow_of(records); }, ThrowsMessage<ParseError>(HasSubstr(problem))) << records;
}

TEST(FlowText, RoundTripsWhatIsGeneratedMutatedAndCrossed) {
  const std::vector<Flow> flows = random_flows(3000);
  Rng rng(2);
  int changed = 0;
  for (const Flow& fresh : flows) {
    const Flow mutant = mutate(fresh, rng).value_or(fresh);
    const Flow child = cross(fresh, rng.pick(flows), rng).value_or(fresh);
    changed += mutant != fresh && child != fresh ? 1 : 0;
    for (const Flow& each : {fresh, mutant, child})
      ASSERT_EQ(parse_flow(to_text(each)), each) << to_text(each);
  }
  EXPECT_GT(changed, 2000);
}

TEST(FlowText, NamesWhatIsWrong) {
  expect_refusal("layer is=exec(1)", "line 2: expected one of shift");
  expect_refusal("layer is=exp depth=1", "must follow its container");
  expect_refusal("base shape=0", "expected integers from 1");
  expect_refusal("base is=Dirichlet", "does not suit the base");
  expect_refusal("layer is=power", "does not take what it is given");
  expect_refusal("base shape=3\nlayer is=cat rank=1 sizes=1,1\nlayer depth=1\nlayer depth=1",
                 "does not take what it is given");
  expect_refusal("base shape=2\nlayer is=planar rank=1\nlayer is=exp", "its own result");
  expect_refusal("layer is=exp\nlayer is=shift\nmodule use=log_prob", "cannot be given data");
  expect_refusal("dress is=parameter", "does not suit a flow");
}

TEST(FlowTypes, FollowShapesSpacesAndEvents) {
  const Flow flow = flow_of(R"(
    base shape=2,2,2
    layer is=reshape rank=2 sizes=4
    layer is=stick rank=1
    layer is=stick rank=1 inverted
    layer is=stick rank=1)");
  const flow::Type type = type_after(flow.layers, base_type(flow)).value();
  EXPECT_THAT(type.shape, ElementsAre(2, 5));
  EXPECT_EQ(type.space, Space::Simplex);
  EXPECT_EQ(type.batch_rank, 1);
}

TEST(FlowGenerator, ReachesEveryTransformBaseAndDress) {
  std::string all;
  for (const Flow& flow : random_flows(10000)) all += to_text(flow);
  const auto is_there = [&](const std::string& keyword, std::string_view name) {
    const std::string start = keyword + " is=" + std::string(name);
    return all.find(start + " ") != std::string::npos ||
           all.find(start + "\n") != std::string::npos;
  };
  for (const Transform& row : transforms()) EXPECT_TRUE(is_there("layer", row.name)) << row.name;
  for (const Base& row : bases()) EXPECT_TRUE(is_there("base", row.name)) << row.name;
  for (const Dress& row : dresses())
    EXPECT_EQ(is_there("dress", row.name), suits_flows(row)) << row.name;
}

bool has_tanh(const Flow& flow) {
  return std::ranges::any_of(
      all_layers(flow), [](const flow::Layer* layer) { return layer->transform->name == "tanh"; });
}

TEST(FlowReducer, AsksOnlyAboutValidFlowsAndEndsAtTheTransform) {
  int reduced = 0;
  for (const Flow& start : random_flows(400)) {
    if (!has_tanh(start)) continue;
    ++reduced;
    const Flow small = reduce(start, {.is_interesting =
                                          [](const Flow& candidate) {
                                            EXPECT_EQ(problem_with(candidate), "");
                                            return has_tanh(candidate);
                                          }})
                           .program;
    EXPECT_EQ(small.layers.size(), 1) << to_text(small);
    const Essentials essentials = essentials_of(small);
    EXPECT_EQ(essentials, Essentials{{"TanhTransform"}}) << to_text(small);
    const std::optional<Flow> rest = without_essentials(start, essentials);
    EXPECT_TRUE(rest && !has_tanh(*rest)) << to_text(start);
  }
  EXPECT_GT(reduced, 20);
}

}  // namespace
}  // namespace torchrift::test
