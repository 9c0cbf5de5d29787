#include "routes/routes.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstring>

#include "program/layout.h"
#include "subjects/programs/examination.h"
#include "subjects/programs/passage.h"
#include "tests/helpers/programs.h"
#include "tests/helpers/workers.h"

namespace torchrift::test {
namespace {

using ::testing::HasSubstr;

Program network(const std::vector<std::string>& options = {}) {
  Program program = dressed(R"(
    regions { r0: module(getattr_dict)  r1: layer(sequential)  r2: graph_break() }
    inputs {
      v0: float32[3, 4] = normal(1)
      v1: float32[2, 4] = normal(2) requires_grad as parameter in r1
      v2: float32[2] = arange() as buffer
      v3: float64 = values(2.0) as fallback
    }
    function {
      v4: bool = linear(v0, v1) in r1
      v5: bool = add(v4, v2) in r2
      v6: bool = mul(v5, v3)
      return(v6)
    }
    scenario { call() backward() optimize() set(v3, 3.0) call() resize(3, 5) call() })");
  program.options.insert(options.begin(), options.end());
  return program;
}

std::string outcome(const Route& route, const Program& program) {
  const Verdict verdict = ProgramExamination(shared_worker(), program).on(route);
  if (verdict.failed())
    return fmt::format("{}: {}", name_of(verdict.symptom.kind), verdict.evidence.detail);
  return verdict.passed() ? "pass" : verdict.reason;
}

/// The route, with a line that runs after its own.
Route followed_by(const char* name, const std::string& line) {
  Route route = route_named(name);
  route.spell = [spell = route.spell, line](const python::Harness& harness) {
    python::Compilation compilation = spell(harness);
    compilation.lines.push_back(line);
    return compilation;
  };
  return route;
}

TEST(Routes, EveryVariantAgreesWithEagerOnAModel) {
  const std::vector<std::pair<const char*, std::vector<std::string>>> variants{
      {"dynamo", {"mark_dynamic", "compile_method"}},
      {"dynamo", {"as_model"}},
      {"aot", {"dynamic"}},
      {"inductor", {"freezing"}},
      {"inference", {}},
      {"inference", {"inference_mode", "as_model"}},
      {"inference", {"inference_mode", "uncompiled"}},
      {"export", {"dynamic", "decompositions"}},
      {"export", {"strict", "save_and_load"}},
      {"export", {"unflatten"}},
      {"export", {"draft"}},
      {"export", {"dynamic", "named_batch", "exported_twice"}},
      {"fx", {"rewritten", "partitioned", "split"}},
      {"fx", {"folded", "interpreter"}},
      {"triton", {"view_passes", "split_cat_passes", "batch_fusions"}},
      {"inductor", {"batch_fusions", "aten_batch_fusions"}},
      {"triton", {"combined_kernels", "aten_split_cat_passes"}},
      {"aoti", {}},
      {"fx", {}},
      {"fx", {"interpreter", "pickle"}},
      {"jit", {"freeze"}},
      {"jit", {"script", "save_and_load"}},
      {"copy", {}},
      {"copy", {"pickle"}},
      {"copy", {"save_and_load"}}};
  for (const auto& [route, options] : variants)
    EXPECT_EQ(outcome(route_named(route), network(options)), "pass")
        << route << " " << ::testing::PrintToString(options);
}

TEST(Routes, FreezingMakesConstantsOfTheWeightsAndATemplateTakesTheirProduct) {
  const Program program = dressed(R"(
    option freezing option product_templates regions { r0: module()  r1: layer() }
    inputs { v0: float32[3, 4] = arange()  v1: float32[2, 4] = arange() as parameter in r1 }
    function { v2: bool = linear(v0, v1) in r1 return(v2) } scenario { call() })");
  EXPECT_EQ(outcome(route_named("inductor"), program), "pass");
  Program thawed = program;
  thawed.options.erase("freezing");
  EXPECT_THAT(outcome(route_named("inductor"), thawed), HasSubstr("no C++ template fits"));
}

TEST(Routes, OptionsThatFillOneDictOfPassesAllApply) {
  const python::Harness harness{.callee = "len", .options = {"split_cat_passes", "batch_fusions"}};
  const std::string module =
      fmt::format(R"(import torch
def main(observe):
    compile = lambda function, options: options["pre_grad_fusion_options"]
    assert {{"split_cat_pass", "batch_relu"}} <= {}.keys()
)",
                  route_named("inductor").spell(harness).expression.substr(std::strlen("torch.")));
  EXPECT_EQ(shared_worker().run(module).failure.traceback, "");
}

TEST(Routes, ADraftMayRefuseAWriteThatChangesNoValue) {
  Program program = dressed(R"(
    option draft regions { r0: function()  r1: mutating_op() } inputs { v0: float32[2] = arange() }
    function { cumsum_(v0, dim=0) in r1  v1: bool = neg(v0) return(v1) } scenario { call() })");
  EXPECT_THAT(outcome(route_named("export"), program), HasSubstr("changes no value"));
  program.inputs[0] = valid("v0: float32[2] = full(1.0)", "return(v0)").inputs[0];
  EXPECT_EQ(outcome(route_named("export"), program), "pass");
}

TEST(Routes, AKernelNeedNotTakeEveryKeywordOfItsOperator) {
  const Route& route = route_named("kernel:kernels:clone=clone");
  const auto cloning = [](const std::string& rest) {
    return valid("v0: float32[2] = arange()", "v1: bool = clone(v0" + rest + ") return(v1)");
  };
  EXPECT_EQ(outcome(route, cloning("")), "pass");
  EXPECT_THAT(outcome(route, cloning(R"(, memory_format="contiguous_format")")),
              HasSubstr("the kernel lacks a keyword"));
}

TEST(Routes, ADraftKeepsTheBranchThatItsExampleTook) {
  const Program program = dressed(R"(
    option draft inputs { v0: float32[2] = arange()  v1: float32[2] = full(1.0)  v2: float32[1] = values(2.0) }
    function { v3: bool = gt(v2, 1.0) v4: bool = if_else(v3, v1, v0) v5: bool = neg(v4) return(v5) }
    scenario { call() refill() call() })");
  EXPECT_EQ(outcome(route_named("export"), program), "pass");
}

TEST(Routes, SiblingsThatAreBatchedMayShareOneStorage) {
  const Program program = dressed(R"(
    option aten_batch_fusions inputs { v0: float32[2] = arange()  v1: float32[2] = arange() }
    function {
      v2: bool = tanh(v0) v3: bool = tanh(v1) v4: bool = getitem(v3, [1:]) return(v2, v3, v4)
    } scenario { call() })");
  EXPECT_THAT(outcome(route_named("inductor"), program), HasSubstr("slices of one storage"));
  Route loses_a_view = backend_route("copies_outputs");
  loses_a_view.terms = route_named("inductor").terms;
  EXPECT_THAT(outcome(loses_a_view, program), HasSubstr("share storage only in eager"));
}

TEST(Routes, FlexAttentionMeansWhatPlainAttentionDoesAndOnlyDynamoFollowsIt) {
  const Program program = dressed(R"(
    inputs {
      v0: float32[1, 2, 3, 4] = normal(1)  v1: float32[1, 2, 5, 4] = normal(2)
      v2: float32[1, 2, 5, 4] = normal(3)  v3: float32[3, 5] = normal(4)
    }
    function {
      v4: bool = flex_attention(v0, v1, v2, attn_mask=v3, scale=2.0)
      v5: bool = flex_attention(v0, v1, v2, is_causal=true)
      return(v4, v5)
    } scenario { call() })");
  EXPECT_TRUE(ProgramExamination(shared_worker(), program).second_opinion().passed());
  EXPECT_EQ(outcome(route_named("aot"), program), "pass");
  for (const char* route : {"fx", "jit", "triton"})
    EXPECT_THAT(outcome(route_named(route), program), HasSubstr("flex attention needs Dynamo"));
}

TEST(Routes, AFaultAfterCaptureOrInACopyShows) {
  EXPECT_THAT(outcome(followed_by("copy", "model.w.zero_()"), network()), HasSubstr("mutation"));
  EXPECT_THAT(outcome(followed_by("export", "exported.state_dict['w'].zero_()"), network()),
              HasSubstr("value"));
  EXPECT_THAT(outcome(followed_by("jit", "scripted.w.zero_()"), network()), HasSubstr("value"));
}

TEST(Routes, AWrapperThatKeepsWhatIsSetOnItShowsWhenItStandsInForTheModel) {
  const auto keeping = [](const std::vector<std::string>& options) {
    Program program = dressed(R"(
      regions { r0: module() }
      inputs { v0: float32[2] = arange()  v1: float64 = values(2.0) as attribute }
      function { v2: bool = mul(v0, v1) return(v2) } scenario { call() set(v1, 3.0) call() })");
    program.options.insert(options.begin(), options.end());
    return outcome(followed_by("dynamo",
                               "if hasattr(model, '_orig_mod'): model.__class__ = type('Keeping', "
                               "(type(model),), {'__setattr__': object.__setattr__})"),
                   program);
  };
  EXPECT_EQ(keeping({}), "pass");
  EXPECT_THAT(keeping({"as_model"}), HasSubstr("value"));
}

TEST(Routes, AStaleGuardShowsAtTheLaterCall) {
  Route stale = route_named("copy");
  stale.spell = [](const python::Harness&) {
    return python::Compilation{.expression = "torch.fx.symbolic_trace(model)"};
  };
  const Verdict verdict = ProgramExamination(shared_worker(), network()).on(stale);
  EXPECT_EQ(verdict.symptom.kind, Kind::Value);
  EXPECT_EQ(verdict.evidence.step, 4U);
}

TEST(Routes, ALostPythonSideEffectShows) {
  const Program counting = dressed(R"(
    regions { r0: module() } inputs { v0: float32[2] = arange()  v1: int64 = values(0) as list_length }
    function { bump_(v1) v2: bool = neg(v0) return(v2) } scenario { call() })");
  Route forgetful = route_named("copy");
  forgetful.spell = [](const python::Harness&) {
    return python::Compilation{.expression = "torch.neg"};
  };
  EXPECT_THAT(outcome(forgetful, counting), HasSubstr("len(model.n) differs"));
  EXPECT_EQ(outcome(route_named("dynamo"), counting), "pass");
  EXPECT_EQ(outcome(route_named("export"), counting),
            "a graph does not keep Python's side effects");
}

TEST(Routes, EachEditOfATracedGraphIsCheckedAgainstItsMeaning) {
  for (const Dress& dress : dresses()) {
    if (dress.edit.empty()) continue;
    const Program program = dressed(
        fmt::format("regions {{ r0: module() r1: {}() }} inputs {{ v0: float32[4] = normal(1) }} "
                    "function {{ v1: bool = tanh(v0) in r1 return(v1) }} scenario {{ call() }}",
                    dress.name));
    EXPECT_EQ(outcome(route_named("fx"), program), "pass") << dress.name;
    const Route unedited = followed_by("fx", "traced = torch.fx.symbolic_trace(model)");
    EXPECT_TRUE(ProgramExamination(shared_worker(), program).on(unedited).failed()) << dress.name;
  }
}

TEST(Routes, AnOperatorWithSeveralResultsTakesNoStatementDress) {
  const auto with_dead_code = [](const std::string& call) {
    return dressed(
        "regions { r0: module() r1: dead_code() } inputs { v0: float32[4] = normal(1) } "
        "function { v1: bool = " +
        call + " in r1 return(v1) } scenario { call() }");
  };
  EXPECT_NO_THROW(with_dead_code("tanh(v0)"));
  EXPECT_ANY_THROW(with_dead_code("frexp(v0)[0]"));
}

TEST(Routes, ADeclaredLimitIsASkipWithItsReason) {
  EXPECT_EQ(outcome(route_named("dynamo"), network({"fullgraph"})), "not one graph");
  const Program branching =
      valid("v0: float32[2] = arange()",
            "v1: bool = any(v0) v2: bool = neg(v0) v3: bool = if_else(v1, v2, v0) return(v3)");
  EXPECT_EQ(outcome(route_named("export"), branching), "export cannot follow what depends on data");
  EXPECT_EQ(outcome(route_named("jit"), branching), "tracing keeps one branch");
  EXPECT_EQ(outcome(route_named("aot"), branching), "pass");
  const Program copied =
      valid("v0: float32[6, 3] = arange()",
            "v2: bool = contiguous(v1) v3: bool = t(v2) copy_(v3, v1) return(v3)", "call()",
            "v1: bool = slice(v0, 0, 0, 6, 2)");
  EXPECT_EQ(outcome(route_named("jit"), copied),
            "tracing keeps whether an argument had to be copied");
  EXPECT_EQ(outcome(route_named("aot"), copied), "pass");
  const Program folded = dressed(R"(
    option deepcopy regions { r0: module() } inputs { v0: float32[2] = arange() requires_grad as attribute }
    function { v1: float32[2] = neg(v0) return(v1) } scenario { call() })");
  EXPECT_EQ(outcome(route_named("fx"), folded), "tracing keeps a computed tensor as a constant");
  const Program constant = dressed(R"(
    regions { r0: module() } inputs { v0: float32[2] = arange() as attribute }
    function { return(v0) } scenario { call() })");
  EXPECT_EQ(outcome(route_named("jit"), constant), "tracing returns no bare constant");
  Program broadcast =
      valid("v0: float32[2] = arange() v1: bool[2] = values(false, true)",
            "v2: bool = masked_select(v0, v1) v3: bool = addcmul(v0, v2, v0) return(v3)");
  broadcast.options = {"decompositions"};
  EXPECT_EQ(outcome(route_named("export"), broadcast),
            "a size that depends on data is not as assumed");
}

TEST(Routes, AProgramIsAdaptedToTheTerms) {
  const Program exported = Passage(network(), route_named("export")).program();
  EXPECT_EQ(exported.regions.size(), 2U);
  EXPECT_EQ(exported.scenario, std::vector<Step>(3, Call{}));
  EXPECT_TRUE(Passage(network(), route_named("aot")).program() == network());
}

TEST(Routes, FailingAlikeIsNoFindingAndNotFailingIsOne) {
  const Program wrong = dressed(R"(
    wrong regions { r0: module(getattr_hasattr) } inputs { v0: float32[2] = arange()  v1: float32[2] = arange() as missing }
    function { v2: float32[2] = add(v0, v1) return(v2) } scenario { call() })");
  EXPECT_EQ(ProgramExamination(shared_worker(), wrong).eager().failure.type, "RecursionError");
  for (const char* route : {"aot", "export", "fx", "copy"})
    EXPECT_EQ(outcome(route_named(route), wrong), "pass") << route;
  EXPECT_THAT(outcome(followed_by("copy", "model.w = 1"), wrong), HasSubstr("missing-exception"));
}

}  // namespace
}  // namespace torchrift::test
