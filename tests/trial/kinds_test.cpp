// Each kind of program passes on the real compiler, and shows a fault of its own kind.

#include <gmock/gmock.h>

#include "executors/builtin/run.h"
#include "program/dress.h"
#include "program/text.h"
#include "subjects/programs/checks.h"
#include "subjects/programs/examination.h"
#include "subjects/programs/passage.h"
#include "tests/helpers/programs.h"
#include "tests/helpers/workers.h"

namespace torchrift::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Verdict on(const Route& route, const Program& program) {
  return ProgramExamination(shared_worker(), program).on(route);
}

/// Returns the verdict on the faulty backend.
Verdict expect_only_the_fault_shows(const Program& program, const std::string& backend) {
  const Verdict sound = on(route_named("aot"), program);
  EXPECT_TRUE(sound.passed()) << explanation_of(sound);
  const Verdict faulty = on(backend_route(backend), program);
  EXPECT_TRUE(faulty.failed()) << explanation_of(faulty);
  return faulty;
}

Program with_option(Program program, const char* option) {
  program.options.emplace(option);
  return program;
}

TEST(Numbers, FollowPython) {
  const auto result_of = [](const std::string& step) {
    const Program program = parsed(
        "v0: float64[2] = values(-7.0, 2.5) v1: float64[] = full(0.0)",
        "v2: bool = tolist(v0, 0) v3: bool = python_int(v2) v4: bool = tolist(v0, 1) v5: bool = " +
            step + " v6: bool = add(v1, v5) return(v6)");
    const builtin::Run run = builtin::run(program);
    return run.refusal ? std::nullopt : std::optional(run.observation.snapshots[0].elements[0]);
  };
  EXPECT_EQ(result_of("python_floordiv(v3, 2)"), -4);
  EXPECT_EQ(result_of("python_mod(v3, 2)"), 1);
  EXPECT_EQ(result_of("python_mod(v3, -2)"), -1);
  EXPECT_EQ(result_of("python_round(v4)"), 2);
  EXPECT_EQ(result_of("check_le(v3, -7)"), -7);
  EXPECT_EQ(result_of("check_ge(v3, 0)"), std::nullopt);
  EXPECT_EQ(result_of("python_floordiv(v3, 0)"), std::nullopt);
}

TEST(Kinds, AnItemThatIsKeptFromTheFirstCallShowsAfterARefill) {
  const Program program = valid("v0: int64[2] = values(2, -1) v1: float32[4] = arange()",
                                "v2: bool = getitem(v0, [0]) v3: bool = item(v2) v4: bool = "
                                "slice_rows(v1, 0, v3, none) return(v4)",
                                "call() refill() call()");
  const Verdict verdict =
      expect_only_the_fault_shows(with_option(program, "capture_data"), "remembers_items");
  EXPECT_EQ(verdict.evidence.step, 2U);
}

TEST(Kinds, ACheckIsALineOfItsOwn) {
  const Program program = valid("v0: int64[] = full(2) v1: float32[4] = arange()",
                                "v2: bool = item(v0) v3: bool = check_ge(v2, 1) v4: bool = "
                                "slice_rows(v1, 0, v3, none) return(v4)");
  const Verdict verdict = expect_only_the_fault_shows(program, "off_by_one");
  EXPECT_THAT(reproducer_for(program, route_named("aot"), verdict),
              HasSubstr("a = x.item()\n    torch._check(a >= 1)\n    return y[a:"));
}

TEST(Kinds, AFailedCheckOfASizeIsExcusedOnlyWhereThatSizeIsOne) {
  const auto selecting = [](const std::string& mask) {
    return with_option(valid("v0: float32[3] = arange() v1: bool[3] = values(" + mask + ")",
                             "v2: bool = masked_select(v0, v1) return(v2)"),
                       "capture_data");
  };
  EXPECT_EQ(on(backend_route("fails_a_check"), selecting("true, false, false")).result,
            Verdict::Result::Refused);
  EXPECT_TRUE(on(backend_route("fails_a_check"), selecting("true, false, true")).failed());
}

TEST(Kinds, AnOpenSizeOfOneNeedNotBroadcast) {
  const auto verdict = [](const char* route, const std::string& body) {
    const Program program = valid("v0: int64[1] = full(1) v1: float32[2] = arange()",
                                  body + " v5: bool = add(v1, v4) return(v5)");
    return on(route_named(route), with_option(program, "capture_data"));
  };
  for (const Verdict& own :
       {verdict("dynamo", "v4: bool = unique_consecutive(v0)[0]"),
        verdict("inductor",
                "v2: bool = item(v0) v3: bool = check_le(v2, 2) v4: bool = topk(v1, k=v3)[0]")})
    EXPECT_EQ(own.reason, "a size that depends on data is not as assumed") << explanation_of(own);
}

TEST(Kinds, AMemoryFormatIsPassedAsPythonNamesIt) {
  const Program program = valid(
      "v0: float32[2, 3, 2, 2] = arange()",
      R"(v1: bool = clone(v0, memory_format="channels_last") v2: bool = permute(v1, [0, 2, 3, 1])
         v3: bool = view(v2, [-1]) v4: bool = mul(v3, v3) return(v4))");
  const Verdict verdict = expect_only_the_fault_shows(program, "wrong_mul");
  EXPECT_THAT(reproducer_for(program, route_named("aot"), verdict),
              HasSubstr("clone(memory_format=torch.channels_last)"));
}

TEST(Kinds, TheTargetIsTheReferenceForAnOptimizer) {
  const Program program = valid("v0: float32[3] = normal(1) v1: float32[3] = normal(2)",
                                "v2: bool = Adam(v0, v1, second.lr=0.5, decay=0.5) return(v2)");
  const Verdict verdict = expect_only_the_fault_shows(program, "steps_too_far");
  EXPECT_THAT(reproducer_for(program, route_named("aot"), verdict),
              HasSubstr("second=dict(lr=0.5)"));
  ProgramExamination examination(shared_worker(), program);
  const auto result_of = [&](const Request& request) {
    return examination.run(route_named("aot"), request)
        ->steps[0]
        .observation.snapshots[0]
        .elements[0];
  };
  const double eager = result_of({.side = Request::Side::Reference});
  for (const double other : {result_of({.side = Request::Side::Float64}),
                             result_of({.side = Request::Side::Probe, .probe = {1, kProbeUlps}})}) {
    EXPECT_NE(other, eager);
    EXPECT_NEAR(other, eager, 1e-4);
  }
}

TEST(Kinds, ALostWriteOfACustomOperatorShows) {
  Program program = dressed(R"(
    regions { r0: function()  r1: mutating_op() }
    inputs { v0: float32[4] = arange()  v3: float32[3] = full(3.0) }
    function { v1: float32[3] = getitem(v0, [1:]) mul_(v1, v3) in r1 v2: bool = neg(v0) return(v2) }
    scenario { call() })");
  for (const Dress& dress : dresses()) {
    if (!dress.writes_arguments) continue;
    SCOPED_TRACE(dress.name);
    program.regions[1].dress = dress.name;
    expect_only_the_fault_shows(program, "loses_writes");
  }
}

TEST(Kinds, ACustomOperatorOnListsHasItsGradient) {
  const Program program = dressed(R"(
    regions { r0: function()  r1: custom_list_op() }
    inputs { v0: float32[4] = normal(1) requires_grad  v1: float32[4] = normal(2) requires_grad }
    function { v2: float32[4] = atan2(v0, v1) in r1 v3: bool = mul(v2, v2) return(v3) }
    scenario { call() backward() })");
  EXPECT_TRUE(ProgramExamination(shared_worker(), program).second_opinion().passed());
  expect_only_the_fault_shows(program, "wrong_mul");
}

TEST(Kinds, AWrongOperatorOnADTensorShows) {
  const Program program = dressed(R"(
    regions { r0: function()  r1: dtensor() }
    inputs { v0: float32[4] = arange() }
    function { v1: float32[4] = mul(v0, v0) in r1 return(v1) }
    scenario { call() })");
  expect_only_the_fault_shows(program, "wrong_mul");
}

TEST(Kinds, OnlyCompiledAutogradGivesTheBackwardPassToTheBackend) {
  const Program program = valid("v0: float32[4] = normal(1) requires_grad",
                                "v1: bool = sin(v0) return(v1)", "call() backward()");
  EXPECT_TRUE(on(backend_route("wrong_in_compiled_autograd"), program).passed());
  const Verdict verdict = expect_only_the_fault_shows(with_option(program, "compiled_autograd"),
                                                      "wrong_in_compiled_autograd");
  EXPECT_EQ(verdict.symptom.kind, Kind::Gradient);
}

TEST(Kinds, OnnxGetsNothingThatItCannotExpress) {
  const Route& onnx = route_named("onnx");
  const Program normalizes =
      valid("v0: float32[2, 2] = arange() v1: float32[2] = arange() v2: float32[2] = full(1.0)",
            "v3: bool = batch_norm(v0, none, none, v1, v2, true, 0.5, 0.5, false) return(v3)");
  EXPECT_EQ(Passage(normalizes, onnx).adapted.reason, "ONNX does not write to its inputs");
  const Program may_alias =
      parsed("v0: float32[2] = arange()",
             "v1: float32[2] = aten.alias.default(v0) add_(v1, 1) return(v1)");
  EXPECT_EQ(Passage(may_alias, onnx).adapted.reason, "ONNX does not write to its inputs");
  const Program custom = dressed(R"(
    regions { r0: function()  r1: custom_op() }
    inputs { v0: float32[4] = arange() }
    function { v1: float32[4] = mul(v0, v0) in r1 return(v1) }
    scenario { call() })");
  EXPECT_THAT(to_text(Passage(custom, route_named("export")).program()), HasSubstr("custom_op"));
  EXPECT_THAT(to_text(Passage(custom, onnx).program()), ::testing::Not(HasSubstr("custom_op")));
}

TEST(Kinds, AHigherOrderOperatorMayDeclineToReturnItsArgument) {
  const Program program = dressed(R"(
    regions { r0: function()  r1: compile_region() }
    inputs { v0: float32[2] = arange() }
    function { v1: float32[2] = sum_to_size(v0, [2]) in r1 return(v1) }
    scenario { call() })");
  EXPECT_EQ(on(route_named("dynamo"), program).result, Verdict::Result::Refused);
}

TEST(Kinds, AWrongImaginaryPartShows) {
  const Program program =
      valid("v0: complex64[4] = normal(1)",
            "v1: bool = fft_fft(v0) v2: bool = conj(v1) v3: bool = mul(v2, v0) return(v3)");
  expect_only_the_fault_shows(program, "conjugates");
}

TEST(Kinds, OneElementMissingFromALongSumShows) {
  const Program program =
      valid("v0: float32[70001] = integers(1, 1, 3)", "v1: bool = sum(v0) return(v1)");
  expect_only_the_fault_shows(program, "off_by_one");
}

TEST(Kinds, EagersOwnErrorInALongNormIsNoFault) {
  const Program program = valid("v0: float32[618] = integers(8, 1, 3)",
                                "v1: bool = linalg_vector_norm(v0, 0.5) return(v1)");
  EXPECT_FALSE(on(route_named("inductor"), program).failed());
}

TEST(Kinds, ANormOfValuesFarFromZeroMayCancelAndStillShowsAFault) {
  const Program program = dressed(R"(
    inputs { v0: float32[7, 7, 2, 2] = arange()  v1: float32[7] = arange() }
    setup { v2: bool = getitem(v0, [:, :, ::2]) }
    function { v3: bool = group_norm(v2, 7, weight=v1) return(v3) } scenario { call() })");
  EXPECT_FALSE(on(route_named("inductor"), program).failed());
  EXPECT_TRUE(on(backend_route("off_by_one"), program).failed());
}

TEST(Kinds, TheErrorsOfALongSumOfOneBroadcastValueAddUp) {
  const Program program = dressed(R"(
    inputs { v0: float32[1] = values(-0.7) } setup { v1: bool = expand(v0, [8192]) }
    function { v2: bool = sum(v1) return(v2) } scenario { call() })");
  EXPECT_FALSE(on(route_named("inductor"), program).failed());
}

TEST(Kinds, TheErrorsOfALongMeanOfFewValuesAddUpAndStillShowAFault) {
  const Program program = valid("v0: float32[32767] = full(1.0)  v1: float32[32767] = full(1.0)",
                                "v2: bool = soft_margin_loss(v0, v1) return(v2)");
  EXPECT_FALSE(on(route_named("inductor"), program).failed());
  EXPECT_TRUE(on(backend_route("off_by_a_thousandth"), program).failed());
}

TEST(Kinds, ADivisorWithinRoundingOfZeroMayBeZero) {
  const Program program =
      valid("v0: float32[3, 3, 51] = integers(9, -2, 3) v1: float32[2] = arange()",
            "v2: bool = var_mean(v0, dim=2, keepdim=true)[1] v3: bool = true_divide(v1, v2) "
            "return(v3)");
  EXPECT_FALSE(on(route_named("inductor"), program).failed());
}

TEST(Kinds, AKernelGetsOnlyItsOperatorsArgumentsFromALayer) {
  const Program program = dressed(R"(
    regions { r0: function()  r1: layer()  r2: layer() }
    inputs { v0: float32[2] = arange() }
    function { v1: float32[2] = softmax(v0, dim=0) in r1 v2: float32[2] = relu(v1) in r2 return(v2) }
    scenario { call() })");
  for (const char* name : {"kernel:kernels:softmax=softmax", "kernel:kernels:relu=relu"})
    EXPECT_TRUE(on(route_named(name), program).passed()) << name;
}

TEST(Kinds, AFloat8ScalarReachesAnInterpretedKernelByItsValue) {
  const Program program = valid("v0: float8_e4m3fn[] = values(1.5) v1: float32[4] = arange()",
                                "v2: bool = to(v0, float32) v3: bool = add(v1, v2) return(v3)");
  EXPECT_TRUE(on(route_named("triton"), program).is_sound());
}

TEST(Kinds, TheInterpretersFunctionsRoundAlikeInEveryBlock) {
  const Program program =
      valid("v0: float64[2, 2, 2, 2] = arange()", "v1: bool = cosh(v0) return(v1)");
  EXPECT_TRUE(on(route_named("triton"), program).is_sound());
}

TEST(Kinds, ACastThatOnlyTheTargetSeesOutOfRangeMaySaturate) {
  const Program program = valid("v0: float32[6, 15] = full(1.0) v1: float32[6, 15] = arange()",
                                "v2: bool = AdamW(v0, v1) v3: bool = to(v2, int8) "
                                "v4: bool = topk(v3, dim=0, k=1)[0] return(v4)");
  EXPECT_FALSE(on(route_named("inductor"), program).failed());
}

TEST(Kinds, AMaskedLoadOfOneElementKeepsItsZero) {
  const Program program =
      valid("v0: float32[2] = arange()", "v1: bool = pad(v0, [1, 1]) return(v1)");
  EXPECT_TRUE(on(route_named("triton"), program).passed());
}

TEST(Kinds, OnlyARestartMeetsTheCachesOnDisk) {
  const auto hits = [](const std::string& scenario, const CompileOptions& options = {}) {
    Program program = valid("v0: float32[4] = arange()", "v1: bool = neg(v0) return(v1)", scenario);
    program.options = options;
    const Passage passage(program, route_named("inductor"));
    const std::string counting =
        "\nplay = main\ndef main(observe):\n    play(lambda *_, **__: None)\n"
        "    observe(0, output={'hits': "
        "torch._dynamo.utils.counters['inductor']['fxgraph_cache_hit']})";
    return shared_worker()
        .run(python::worker_module(program, passage.compilation()) + counting)
        .snapshots.at(0)
        .elements.integers();
  };
  EXPECT_THAT(hits("call() restart() call()"), ElementsAre(1));
  EXPECT_THAT(hits("call() restart() call()"), ElementsAre(1));
  EXPECT_THAT(hits("call() restart() call()", {"second_process"}), ElementsAre(2));
  EXPECT_THAT(hits("call() call()"), ElementsAre(0));
}

TEST(Kinds, ATwinMayDifferOnlyInAConstantTensor) {
  const Program program = valid("v0: float32[2] = arange() v1: float64 = values(0.5)",
                                "v2: bool = tensor([v1, 2.0]) v3: bool = mul(v0, v2) return(v3)",
                                "call() restart() set(v1, 1.5) call()");
  ProgramExamination examination(shared_worker(), program);
  EXPECT_TRUE(examination.second_opinion().passed());
  EXPECT_TRUE(examination.on(route_named("aot")).passed());
}

TEST(Kinds, ATensorTooLargeToHoldIsRefusedAtOnce) {
  for (const std::string call : {"diag_embed(v0)", "unfold(v0, 0, 500000, 1)"}) {
    const Program program =
        parsed("v0: float32[1000000] = arange()", "v1: bool = " + call + " return(v1)");
    EXPECT_THAT(builtin::run(program).refusal.value().reason, HasSubstr("too large"));
  }
}

}  // namespace
}  // namespace torchrift::test
