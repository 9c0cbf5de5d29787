#include "generators/habits.h"

#include <gmock/gmock.h>

#include "generators/family.h"
#include "program/switches.h"
#include "program/text.h"
#include "subjects/programs/examination.h"
#include "subjects/programs/passage.h"
#include "tests/helpers/programs.h"
#include "tests/helpers/workers.h"

namespace torchrift::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class Habits : public ::testing::Test {
 protected:
  void TearDown() override { generators::learn_habits({}, {}, false); }
};

Program turning(const std::string& option) {
  Program program = valid("v0: float32[2] = arange()", "v1: bool = neg(v0) return(v1)");
  program.options = {option};
  return parse_program(to_text(program));
}

TEST_F(Habits, OnlySwitchesThatKeepResultsAreTurned) {
  generators::learn_habits(shared_worker().target().switches, {}, false);
  const std::vector<std::string>& options = generators::habits().switches;
  for (const char* option : {"inductor.allow_buffer_reuse.off", "dynamo.specialize_int.on",
                             "functorch.recompute_views.on"})
    EXPECT_THAT(options, Contains(option));
  for (const char* option : {"inductor.use_fast_math.on", "inductor.debug_fusion.on",
                             "inductor.pad_outputs.on", "dynamo.guard_nn_modules.off"})
    EXPECT_THAT(options, Not(Contains(option)));
}

TEST_F(Habits, ASwitchIsSetWhereItsOwnerRunsAndSkippedWhereItIsMissing) {
  const auto spelling = [](const char* option, const char* route) {
    return Passage(turning(option), route_named(route)).compilation().expression;
  };
  EXPECT_THAT(spelling("inductor.cpp.weight_prepack.off", "inductor"),
              HasSubstr(R"("cpp.weight_prepack": False)"));
  EXPECT_THAT(spelling("inductor.cpp.weight_prepack.off", "aot"), Not(HasSubstr("prepack")));
  const auto on_aot = [](const char* option) {
    return ProgramExamination(shared_worker(), turning(option)).on(route_named("aot"));
  };
  EXPECT_TRUE(on_aot("functorch.recompute_views.on").passed());
  EXPECT_EQ(on_aot("dynamo.unheard_of.on").reason, "the target has no switch dynamo.unheard_of");
  EXPECT_THROW(turning("inductor.a-b.on"), ParseError);
}

TEST_F(Habits, TheTargetsOwnPatternsBecomeChains) {
  Worker worker({});
  worker.warm_up({"import torch._inductor.fx_passes.joint_graph\ndef main(observe): pass"});
  generators::learn_habits({}, worker.compiler_patterns(), false);
  for (const char* name : {"to", "permute"}) {
    const Operator* op = find_operator(name);
    EXPECT_THAT(generators::habits().rewrites, Contains(Contains(ElementsAre(op, op))));
  }
}

TEST_F(Habits, AChainThatOnlyTheTargetKnowsIsWritten) {
  generators::learn_habits({}, {{{"erfinv", "getitem", "tril"}, {"unheard_of", "neg"}}}, false);
  Rng rng(1);
  int chains = 0;
  for (int i = 0; i < 100; ++i) {
    const Program program = generators::generate(generators::family_named("tensor"), rng);
    for (const Statement& statement : program.body) {
      if (statement.op->name != "tril") continue;
      const Statement* source = program.find_definition(operands_of(statement).at(0));
      chains += source != nullptr && source->op->name == "erfinv" ? 1 : 0;
    }
  }
  EXPECT_GT(chains, 1);
}

}  // namespace
}  // namespace torchrift::test
