#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "executors/builtin/run.h"
#include "generators/builder.h"
#include "generators/finish.h"
#include "generators/mutate.h"
#include "program/layout.h"
#include "program/operator.h"
#include "program/python/scripts.h"
#include "program/text.h"
#include "subjects/programs/essentials.h"
#include "subjects/programs/examination.h"
#include "subjects/programs/subject.h"
#include "tests/helpers/programs.h"
#include "tests/helpers/workers.h"

namespace torchrift::test {
namespace {

const std::vector<Program>& many_programs() {
  static const std::vector<Program> kPrograms = generated(12'000, 3);
  return kPrograms;
}

std::vector<Program> offspring(size_t count) {
  Rng rng(4);
  std::vector<Program> children;
  while (children.size() < count) {
    const Program& parent = many_programs()[rng.below(1000)];
    const auto child = children.size() % 3 == 0
                           ? generators::cross(parent, many_programs()[rng.below(1000)], rng)
                           : generators::mutate(parent, rng);
    if (child) children.push_back(*child);
  }
  return children;
}

/// The target may lack a transform's rule for an operator.
bool is_under_a_transform(const Program& program) {
  return std::ranges::any_of(dresses_of(program), &Dress::is_transform);
}

bool is_large(const Input& input) {
  return element_count(input.type.shape) > generators::kMostElements;
}
bool is_rare(const Input& input) { return std::ranges::count(kRareDTypes, input.type.dtype) > 0; }
bool has_input(const Program& program, bool (*test)(const Input&)) {
  return std::ranges::any_of(program.inputs, test);
}

bool runs_alike(ProgramExamination& examination, const Program& program) {
  return is_for_target(program) ? examination.eager().outcome == Outcome::Returned
                                : examination.second_opinion().is_sound();
}

TEST(Generators, ASeedGivesTheSamePrograms) {
  EXPECT_EQ(to_text(generated(20, 5).back()), to_text(generated(20, 5).back()));
  EXPECT_NE(to_text(generated(20, 5).back()), to_text(generated(20, 6).back()));
}

TEST(GeneratorsLong, ReachEveryDTypeSizeAndTrait) {
  std::set<DType> dtypes;
  std::set<int64_t> sizes;
  std::set<Trait> traits;
  bool has_scalar = false;
  for (const Program& program : many_programs()) {
    for (const Input& input : program.inputs) {
      dtypes.insert(input.type.dtype);
      sizes.insert(input.type.shape.begin(), input.type.shape.end());
      has_scalar |= !input.type.is_number && input.type.shape.empty();
    }
    for (const Trait& trait : essentials_of(program).traits) traits.insert(trait);
  }
  EXPECT_EQ(dtypes.size(), kCommonDTypes.size() + kRareDTypes.size());
  EXPECT_TRUE(has_scalar);
  EXPECT_GT(*sizes.rbegin(), 1'000'000);
  for (const int64_t size : {0, 1, 7, 8, 9, 15, 16, 17, 20, 31, 33, 45, 65})
    EXPECT_TRUE(sizes.contains(size)) << size;
  for (const Trait trait :
       {Trait::AliasedInputs, Trait::ViewInput, Trait::Write, Trait::DynamicShapes,
        Trait::SecondCall, Trait::Autograd, Trait::Refill, Trait::Restart}) {
    EXPECT_TRUE(traits.contains(trait)) << trait.key();
  }
}

// This holds the table's entries, the emitter and the built-in executor to the real PyTorch.
TEST(GeneratorsLong, EveryFormOfEveryOperatorRunsAlikeInTheTarget) {
  std::set<std::pair<std::string, Form>> checked;
  const auto check = [&](const Program& program) {
    if (program.is_wrong || program.is_fatal || is_under_a_transform(program)) return;
    const size_t before = checked.size();
    for (const Statement& statement : program.body)
      checked.emplace(statement.op->name, statement.form);
    if (checked.size() == before) return;
    ProgramExamination examination(shared_worker(), program);
    EXPECT_TRUE(runs_alike(examination, program))
        << examination.eager().failure.message << examination.second_opinion().evidence.detail
        << "\n"
        << to_text(program);
  };
  std::ranges::for_each(many_programs(), check);
  Rng rng(7);
  for (const Operator& op : operators()) {
    for (const Form form : {Form::Plain, Form::InPlace, Form::Out}) {
      // The rarest are asked for.
      for (int tries = 200;
           tries > 0 && op.weight > 0 && op.has(form) && !checked.contains({op.name, form});
           --tries) {
        generators::Builder builder(rng, "tensor");
        if (builder.add_drawn(op, form)) check(generators::finish(builder).value_or(Program{}));
      }
      EXPECT_EQ(checked.contains({op.name, form}), op.has(form))
          << op.name << " in form " << static_cast<int>(form);
    }
  }
}

// A dress must not change what a program means, whatever it is nested in.
TEST(GeneratorsLong, EveryDressLayerAndStepRunsAlikeInTheTarget) {
  std::map<std::string, int> checked;
  for (const Program& program : many_programs()) {
    if (program.is_fatal || has_input(program, is_large)) continue;
    std::set<std::string> parts;
    for (const Dress* dress : dresses_of(program)) parts.emplace(dress->name);
    for (const Statement& statement : program.body) {
      if (dress_of(program, statement.region).slot == Slot::Layer)
        parts.insert(statement.op->layer.type);
    }
    for (const Step& step : program.scenario) {
      if (const auto* change = std::get_if<Change>(&step))
        parts.emplace(kChangeNames.at(static_cast<size_t>(change->what)));
    }
    if (std::ranges::none_of(parts, [&](const std::string& part) { return checked[part] < 10; }))
      continue;
    ProgramExamination examination(shared_worker(), program);
    if (is_under_a_transform(program) && examination.eager().outcome == Outcome::Raised) continue;
    for (const std::string& part : parts) ++checked[part];
    EXPECT_TRUE(runs_alike(examination, program)) << examination.second_opinion().evidence.detail
                                                  << examination.eager().failure.message << "\n"
                                                  << python::worker_module(program, {});
    EXPECT_EQ(examination.eager().outcome, program.is_wrong ? Outcome::Raised : Outcome::Returned);
    // One that broke when copied would be blamed on PyTorch, which cannot unpickle a rare dtype.
    if (!has_input(program, is_rare) &&
        std::ranges::any_of(parts, [&](const std::string& part) { return checked[part] < 6; })) {
      const Verdict& copied = examination.on(route_named("copy"));
      EXPECT_FALSE(copied.failed()) << explanation_of(copied) << "\n" << to_text(program);
    }
  }
  for (const Dress& dress : dresses()) EXPECT_GT(checked[std::string(dress.name)], 0) << dress.name;
  for (const std::string_view change : kChangeNames)
    EXPECT_GT(checked[std::string(change)], 0) << change;
  for (const Operator& op : operators())
    EXPECT_TRUE(op.layer.type.empty() || checked[op.layer.type] > 0) << op.name;
}

// State that only the model itself can reach would be blamed on the wrapper.
TEST(GeneratorsLong, EveryAccessWorksThroughTheCompiledWrapper) {
  const Route& dynamo = route_named("dynamo");
  std::set<std::string> checked;
  for (Program program : many_programs()) {
    const auto set = std::ranges::find_if(program.inputs, [&](const Input& input) {
      return input.is_state() && input.home == 0 && !checked.contains(input.access) &&
             std::ranges::any_of(program.scenario, [&](const Step& step) {
               return assigned_input(step) != nullptr && *assigned_input(step) == input.id;
             });
    });
    if (set == program.inputs.end() || program.is_wrong || program.body.size() > 8) continue;
    program.options = {};
    if (!ProgramExamination(shared_worker(), program).on(dynamo).passed()) continue;
    checked.insert(set->access);
    program.options = {"as_model"};
    const Verdict verdict = ProgramExamination(shared_worker(), program).on(dynamo);
    EXPECT_TRUE(verdict.passed()) << verdict.evidence.detail << "\n" << to_text(program);
  }
  for (const char* access : {"fallback", "instance_dict", "parameter", "setter", "training"})
    EXPECT_TRUE(checked.contains(access)) << access;
}

TEST(GeneratorsLong, ASmallShareIsWrongOnPurposeInEachWay) {
  std::map<std::string, int> errors;
  const auto wrong = std::ranges::count_if(many_programs(), &Program::is_wrong);
  EXPECT_GT(wrong, std::ssize(many_programs()) / 100);
  EXPECT_LT(wrong, std::ssize(many_programs()) / 10);
  for (const Program& program : many_programs()) {
    const bool is_sampled = std::ranges::count(program.inputs, "missing", &Input::access) > 0
                                ? errors["RecursionError"] * errors["AttributeError"] == 0
                                : errors["IndexError"] * errors["RuntimeError"] == 0;
    if (program.is_wrong && is_sampled)
      ++errors[ProgramExamination(shared_worker(), program).eager().failure.type];
  }
  for (const char* type : {"AttributeError", "IndexError", "RecursionError", "RuntimeError"})
    EXPECT_GT(errors[type], 0) << type;
  EXPECT_EQ(errors[""], 0);
}

TEST(GeneratorsLong, TheTargetRejectsUnderTwoPercent) {
  std::vector<Program> programs = offspring(300);
  programs.insert(programs.end(), many_programs().end() - 300, many_programs().end());
  const auto is_rejected = [](const Program& program) {
    return !program.is_wrong &&
           ProgramExamination(shared_worker(), program).eager().outcome != Outcome::Returned;
  };
  EXPECT_LT(std::ranges::count_if(programs, is_rejected), 12);
}

TEST(MutationLong, GivesValidProgramsThatDiffer) {
  std::set<std::string> parents;
  for (size_t i = 0; i < 1000; ++i) parents.insert(to_text(many_programs()[i]));
  int unchanged = 0;
  for (const Program& child : offspring(2000)) {
    const std::string text = to_text(child);
    ASSERT_EQ(builtin::run(parse_program(text)).refusal.has_value(), child.is_fatal) << text;
    unchanged += parents.contains(text) ? 1 : 0;
  }
  EXPECT_LT(unchanged, 300);
}

TEST(Builder, ARandomOperatorThatIsTakenBackLeavesRoomForAnother) {
  Rng rng(1);
  generators::Builder builder(rng, "tensor");
  const ValueId subject = builder.new_argument({DType::Float32, {3}});
  const auto adds_one = [&] {
    return builder.add_drawn(*find_operator("rand"), Form::Plain, subject).has_value();
  };
  ASSERT_TRUE(adds_one());
  EXPECT_FALSE(adds_one());
  builder.take_back(0);
  EXPECT_TRUE(adds_one());
}

}  // namespace
}  // namespace torchrift::test
