#include "reducer/reduce.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "executors/builtin/run.h"
#include "program/layout.h"
#include "program/operator.h"
#include "program/python/definitions.h"
#include "program/text.h"
#include "tests/helpers/programs.h"

namespace torchrift::test {
namespace {

bool has(
    const Program& program, const std::string& name,
    const std::function<bool(const Statement&)>& also = [](const Statement&) { return true; }) {
  return std::ranges::any_of(program.body, [&](const Statement& statement) {
    return statement.op->name == name && also(statement);
  });
}

TEST(Reducer, TakesAnyProgramToItsOneOperator) {
  std::vector<int64_t> queries;
  for (const Program& program : generated(2500, 7)) {
    if (!has(program, "flip") || program.is_wrong) continue;
    const auto result = reducer::reduce(program, {[](const Program& candidate) {
                                          EXPECT_FALSE(builtin::run(candidate).refusal)
                                              << "an invalid program cost a query";
                                          return has(candidate, "flip");
                                        }});
    const Program& small = result.program;
    SCOPED_TRACE(to_text(program) + to_text(small));
    EXPECT_TRUE(result.is_complete);
    EXPECT_EQ(small.body.size() + small.setup.size() + small.scenario.size(), 2U);
    EXPECT_TRUE(small.options.empty());
    EXPECT_FALSE(is_dressed(small));
    ASSERT_EQ(small.inputs.size(), 1U);
    EXPECT_EQ(small.inputs[0].type.dtype, DType::Float32);
    EXPECT_EQ(small.inputs[0].fill, Fill::Arange);
    EXPECT_LE(element_count(small.inputs[0].type.shape), 16);
    queries.push_back(result.queries);
  }
  ASSERT_GT(queries.size(), 20U);
  std::ranges::sort(queries);
  EXPECT_LE(queries[queries.size() / 2], 25);
}

TEST(Reducer, KeepsWhatTheFaultNeeds) {
  const Program program =
      valid("v0: int8[4, 33] = integers(1, -9, 9) v1: int8[4, 33] = integers(2, -9, 9)",
            "v2: bool = mul(v0, v1) v3: bool = amax(v2, dim=1, keepdim=true) v4: bool = abs(v3) "
            "return(v4)",
            "call() resize(4, 5) call()");
  const Program small = reducer::reduce(program, {[](const Program& candidate) {
                                          return has(candidate, "amax", [&](const Statement& amax) {
                                            const Type& input =
                                                candidate.type_of(operands_of(amax)[0]);
                                            return input.dtype == DType::Int8 && input.rank() > 0 &&
                                                   input.shape.back() > 16;
                                          });
                                        }})
                            .program;
  EXPECT_EQ(python::definitions_of(small).source, "def f(x):\n    return x.amax()\n");
  EXPECT_TRUE(small.inputs.at(0).type == (Type{DType::Int8, {33}}));
}

TEST(Reducer, ShrinksALargeTensorBeforeAllElse) {
  const Program program =
      valid("v0: float32[100000] = normal(1)",
            "v1: bool = sin(v0) v2: bool = flip(v1, [0]) return(v2)", "call() call()");
  reducer::reduce(program, {[](const Program& candidate) {
                    for (const Input& input : candidate.inputs)
                      EXPECT_LT(element_count(input.type.shape), 100);
                    return has(candidate, "flip");
                  }});
}

TEST(Reducer, LeavesAStandInWhereAnyWriteWouldDo) {
  const Program program =
      valid("v0: float32[3, 6] = normal(1)", "v1: bool = unfold(v0, 1, 1, 3) erf_(v1) return(v1)");
  const Program small =
      reducer::reduce(program, {[](const Program& candidate) {
                        return has(candidate, "unfold", [&](const Statement& view) {
                          return std::ranges::any_of(candidate.body, [&](const Statement& write) {
                            return write.writes() && write.destination() == view.result;
                          });
                        });
                      }})
          .program;
  EXPECT_EQ(python::definitions_of(small).source, "def f(x):\n    x.unfold(0, 1, 1).add_(1)\n");
}

TEST(Reducer, GivesNeutralArithmeticOneForm) {
  const auto computes_its_input = [](const Program& candidate) {
    const auto snapshots = builtin::run(candidate).observation.snapshots;
    return (has(candidate, "add") || has(candidate, "mul") || has(candidate, "div")) &&
           snapshots.size() == 2 && snapshots[0].elements.size() > 1 &&
           snapshots[0].elements.reals() == snapshots[1].elements.reals();
  };
  for (const char* body : {"v1: bool = full([1], 0) v2: bool = add(v0, v1) return(v2)",
                           "v1: bool = div(v0, 1) return(v1)"}) {
    const Program small =
        reducer::reduce(valid("v0: float32[3] = arange()", body), {computes_its_input}).program;
    EXPECT_EQ(python::definitions_of(small).source, "def f(x):\n    return x * 1\n");
  }
}

TEST(Reducer, DropsACallAfterTheBackwardPass) {
  const Program program = valid("v0: float32[2] = arange() requires_grad",
                                "v1: bool = sin(v0) return(v1)", "call() backward() call()");
  const auto descends = [](const Program& candidate) { return candidate.has_step<Backward>(); };
  EXPECT_EQ(reducer::reduce(program, {descends}).program.scenario.size(), 2U);
}

TEST(Reducer, PrefersTheUsualDressToItsVariant) {
  const Program program = dressed(R"(
    regions { r0: function()  r1: mutating_list_op() } inputs { v0: float32[2] = arange() }
    function { add_(v0, 1) in r1 return(v0) } scenario { call() })");
  const auto has_a_custom_write = [](const Program& candidate) {
    return std::ranges::any_of(dresses_of(candidate), &Dress::writes_arguments);
  };
  EXPECT_EQ(reducer::reduce(program, {has_a_custom_write}).program.regions.at(1).dress,
            "mutating_op");
}

TEST(Reducer, TakesAnyModelToItsOneDress) {
  for (const char* name : {"getattr_dict", "compiled", "closure", "descriptor", "try_finally"}) {
    const auto wears_it = [&](const Program& program) {
      return std::ranges::count(dresses_of(program), name, &Dress::name) > 0;
    };
    int reduced = 0;
    for (const Program& program : generated(800, 9)) {
      if (!wears_it(program) || program.is_wrong || ++reduced > 5) continue;
      const Program small = reducer::reduce(program, {wears_it}).program;
      SCOPED_TRACE(to_text(program) + to_text(small));
      // A module whose one statement counts needs its counter too.
      EXPECT_LE(dresses_of(small).size(), std::ranges::any_of(small.body, assigns) ? 4U : 3U);
      // State may be used outside its module, which lasts only while it holds a statement.
      EXPECT_LE(small.body.size(), dress_named(name).slot == Slot::Access ? 2U : 1U);
      EXPECT_EQ(small.scenario.size() + small.options.size(), 1U);
    }
    EXPECT_GT(reduced, 0) << name;
  }
}

TEST(Reducer, StopsWithTheBestSoFar) {
  const Program program = generated(1, 8)[0];
  int asked = 0;
  const auto result =
      reducer::reduce(program, {[](const Program&) { return true; }, [&] { return ++asked > 1; }});
  EXPECT_FALSE(result.is_complete);
  EXPECT_EQ(result.queries, 1);
  EXPECT_NE(to_text(result.program), to_text(program));
}

}  // namespace
}  // namespace torchrift::test
