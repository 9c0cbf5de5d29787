#include <gmock/gmock.h>

#include <algorithm>

#include "executors/builtin/run.h"
#include "generators/family.h"
#include "generators/mutate.h"
#include "generators/schemas/discovery.h"
#include "program/omissions.h"
#include "program/python/scripts.h"
#include "program/text.h"
#include "reducer/reduce.h"
#include "subjects/programs/examination.h"
#include "subjects/programs/subject.h"
#include "tests/helpers/programs.h"
#include "tests/helpers/workers.h"

namespace torchrift::test {
namespace {

constexpr const char* kInputs = "v0: float32[3] = arange()";
constexpr const char* kBlend = "v1: float32[3] = aten.blend.default(v0, v0, 0) return(v1)";

bool blends(const Program& program) {
  return std::ranges::count(program.body, find_operator("aten.blend.default"), &Statement::op) > 0;
}

/// New programs and their mutants that call the operator.
std::vector<Program> programs_with(std::vector<generators::AcceptedCall> calls, size_t count) {
  generators::offer(std::move(calls));
  Rng rng(1);
  std::vector<Program> programs;
  for (int tries = 0; tries < 2000 && programs.size() < count; ++tries) {
    const Program program = generators::generate(generators::family_named("tensor"), rng);
    if (!blends(program)) continue;
    programs.push_back(program);
    if (const auto mutant = generators::mutate(program, rng); mutant && blends(*mutant))
      programs.push_back(*mutant);
  }
  generators::offer({});
  return programs;
}

TEST(Schemas, AStatementNeedsNoTargetButToRun) {
  const Program program = valid(kInputs, kBlend);
  EXPECT_EQ(parse_program(to_text(program)), program);
  EXPECT_EQ(program.body[0].type, (Type{DType::Float32, {3}}));
  EXPECT_EQ(subject_of(program)->needs(), "torch.ops.aten.blend.default");
  EXPECT_FALSE(shared_worker().has_module(subject_of(program)->needs()));
  EXPECT_TRUE(shared_worker().has_module("torch.ops.aten.sin.default"));
  for (const char* name : {"aten.blend", "aten.blend.default.x", "aten.a-b.default", "os.a.b"})
    EXPECT_EQ(find_operator(name), nullptr) << name;
  // Its type is known only for the operands that it was tried with.
  EXPECT_FALSE(builtin::validated(parsed(kInputs, kBlend, "call() resize(3, 4) call()")));
}

TEST(Schemas, TheLinkedVersionLeavesNoOperatorToThem) {
  const std::set<std::string> known = aten_names_with_entries();
  const std::vector<std::string> listed = shared_worker().compiler_operators();
  size_t covered = 0;
  for (const std::string& name : listed) {
    covered += known.count(name);
    EXPECT_TRUE(known.contains(name) || !reason_for_omitting(name).empty()) << name;
  }
  EXPECT_GE(covered * 10, listed.size() * 9);
}

TEST(Schemas, ANewOperatorIsCalledAndItsWrongDecompositionFoundAndReduced) {
  Worker worker({.environment = {{"PYTHONPATH", test_targets() / "newer"}}});
  const std::vector<generators::AcceptedCall> calls = generators::discover_calls(worker, 1);
  ASSERT_GT(calls.size(), 10);
  // The others crash, draw at random and alias.
  for (const generators::AcceptedCall& call : calls) {
    EXPECT_EQ(call.statement.op->name, "aten.blend.default");
    EXPECT_EQ(call.statement.type, call.operands.at(0));
  }

  std::vector<Program> programs = programs_with(calls, 20);
  ASSERT_GE(programs.size(), 20);
  for (const Program& program : programs) {
    ProgramExamination examination(worker, program);
    EXPECT_EQ(examination.eager().outcome, Outcome::Returned)
        << examination.eager().failure.message << to_text(program);
  }

  // Inductor's decompositions without its code generation, which would take minutes.
  const Route route = compile_route("decomposed", R"("aot_eager_decomp_partition")", {});
  const auto fails = [&](const Program& program) {
    return ProgramExamination(worker, program).on(route).failed();
  };
  std::ranges::stable_sort(programs, {},
                           [](const Program& program) { return program.body.size(); });
  const auto found = std::ranges::find_if(programs, fails);
  ASSERT_NE(found, programs.end());
  const Program reduced = reducer::reduce(*found, {.is_interesting = fails}).program;
  ASSERT_EQ(reduced.body.size(), 1) << to_text(reduced);
  EXPECT_THAT(python::worker_module(reduced, {}),
              ::testing::ContainsRegex("torch.ops.aten.blend.default.*gain="));
}

}  // namespace
}  // namespace torchrift::test
