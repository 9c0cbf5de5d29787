// Each oracle both ways, through the real torch.compile with the backends of targets/backends.py.

#include <gmock/gmock.h>

#include "program/python/scripts.h"
#include "subjects/programs/examination.h"
#include "subjects/programs/subject.h"
#include "tests/helpers/programs.h"
#include "tests/helpers/workers.h"

namespace torchrift::test {
namespace {

/// The kind of a failure, the reason of a skip, or "pass".
std::string outcome(const Route& route, const Program& program, Worker& worker = shared_worker()) {
  const Verdict verdict = ProgramExamination(worker, program).on(route);
  if (verdict.failed()) return std::string(name_of(verdict.symptom.kind));
  return verdict.passed() ? "pass" : verdict.reason;
}

std::string outcome(const std::string& backend, const Program& program) {
  return outcome(backend_route(backend), program);
}

/// Also checks that the program passes on a correct backend.
std::string fault(const std::string& backend, const Program& program) {
  EXPECT_EQ(outcome(route_named("dynamo"), program), "pass");
  return outcome(backend, program);
}

Program unary(const std::string& input, const std::string& call,
              const std::string& scenario = "call()") {
  return valid("v0: " + input, "v1: bool = " + call + " return(v1)", scenario);
}

Program sine() { return unary("float32[8] = normal(1)", "sin(v0)"); }

TEST(OracleFires, OnValues) {
  EXPECT_EQ(fault("off_by_one", unary("int64[3] = arange()", "neg(v0)")), "value");
  EXPECT_EQ(fault("off_by_one", unary("bfloat16[8] = normal(1)", "sin(v0)")), "value");
  EXPECT_EQ(fault("off_by_a_thousandth", sine()), "value");
  EXPECT_EQ(fault("nan_for_zero", unary("float32[3] = arange()", "neg(v0)")), "value");
}

TEST(OracleFires, OnWholeNumbersInsideTheDefaultTolerance) {
  EXPECT_EQ(fault("off_by_one", unary("float32[1] = values(1000000.0)", "neg(v0)")), "value");
  EXPECT_EQ(fault("off_by_one", unary("int64[1] = values(4611686018427387904)", "neg(v0)")),
            "value");
}

TEST(OracleFires, OnShapeDTypeAndRequiresGrad) {
  EXPECT_EQ(fault("extra_dimension", sine()), "shape");
  EXPECT_EQ(fault("wider_dtype", sine()), "dtype");
  EXPECT_EQ(fault("detaches_outputs", unary("float32[2] = arange() requires_grad", "sin(v0)")),
            "requires-grad");
}

TEST(OracleFires, OnMutatedInputs) {
  EXPECT_EQ(fault("loses_writes", valid("v0: float32[2] = arange()", "add_(v0, 1) return()")),
            "mutation");
}

TEST(OracleFires, OnAliasingLostOrAdded) {
  EXPECT_EQ(fault("copies_outputs", unary("float32[3] = arange()", "getitem(v0, [1:])")),
            "aliasing");
  EXPECT_EQ(fault("returns_its_input", unary("float32[3] = arange()", "clone(v0)")), "aliasing");
}

TEST(OracleFires, OnGradients) {
  EXPECT_EQ(fault("doubles_gradients",
                  unary("float32[4] = normal(2) requires_grad", "sin(v0)", "call() backward()")),
            "gradient");
}

TEST(OracleFires, OnAnExceptionAndNamesItsRootCause) {
  const Symptom symptom =
      ProgramExamination(shared_worker(), sine()).on(backend_route("cannot_compile")).symptom;
  EXPECT_EQ(symptom.kind, Kind::Exception);
  EXPECT_EQ(symptom.type, "IndexError");
  EXPECT_EQ(symptom.frame, "torch/_tensor.py:split");
  EXPECT_EQ(symptom.message, "Dimension out of range (expected to be in range of [], but got N)");
}

TEST(OracleFires, WhenEagerRaisesAndTheOtherDoesNotAlike) {
  const Program out_of_range = parsed("v0: float32[2] = arange() v1: int64[1] = values(5)",
                                      "v2: float32[1] = index(v0, [v1]) return(v2)");
  EXPECT_EQ(fault("ignores_bad_indices", out_of_range), "missing-exception");
  EXPECT_EQ(fault("raises_another_type", out_of_range), "exception-type");
}

TEST(OracleFires, OnCrashHangAndBlowUpAndTheWorkerGoesOn) {
  WorkerOptions options = test_worker_options();

  options.seconds = 15;
  options.memory_bytes = int64_t{1} << 30;
  Worker worker(options);
  worker.warm_up({subject_of(sample_program())->warm_up_module(route_named("dynamo"))});
  EXPECT_EQ(outcome(backend_route("segfaults"), sine(), worker), "crash");
  EXPECT_EQ(outcome(backend_route("hangs"), sine(), worker), "hang");
  EXPECT_EQ(outcome(backend_route("eats_memory"), sine(), worker), "memory");
  EXPECT_EQ(outcome(route_named("dynamo"), sine(), worker), "pass");
}

TEST(Oracle, GivesUpSoonOnAQuickRouteButHoldsTheReproducerToTheWholeLimit) {
  Route route = backend_route("hangs");
  route.is_foreign = false;
  route.nominal_seconds = 0;
  ProgramExamination examination(shared_worker(), sine());
  const Verdict& verdict = examination.on(route);
  EXPECT_EQ(verdict.evidence.detail, "no result after 3 s");
  EXPECT_EQ(verdict.evidence.limit, shared_worker().time_limit());
}

TEST(OracleIsQuiet, OnRounding) {
  EXPECT_EQ(outcome("in_float64", sine()), "pass");
  const Program cancels =
      valid("v0: float32[8] = normal(1)",
            "v1: bool = add(v0, 100000.0) v2: bool = sub(v1, 100000.0) return(v2)");
  EXPECT_EQ(outcome("in_float64", cancels), "no further from float64 than eager");
}

TEST(OracleIsQuiet, WhenAnUlpDecidesAStep) {
  for (const std::string step : {"floor(v1)", "ge(v1, 1)"}) {
    const Program program = valid("v0: float32[1] = values(0.0)",
                                  "v1: bool = exp(v0) v2: bool = " + step + " return(v2)");
    EXPECT_EQ(outcome("exp_one_ulp_lower", program), "ill-conditioned") << step;
  }
}

TEST(OracleIsQuiet, OnTies) {
  const Program tied =
      parsed("v0: float32[3] = values(2.0, 1.0, 2.0)", "v1: int64[] = argmax(v0) return(v1)");
  EXPECT_EQ(outcome("last_of_ties", tied), "indices of ties or of NaN");
  EXPECT_EQ(outcome("off_by_one", unary("float32[3] = arange()", "argmax(v0)")), "value");
}

TEST(OracleIsQuiet, OnInductorsRandomNumbers) {
  const Program noisy =
      valid("v0: float32[8] = arange()", "v1: bool = rand([8]) v2: bool = add(v0, v1) return(v2)");
  EXPECT_EQ(outcome(route_named("inductor"), noisy), "pass");
  EXPECT_EQ(outcome("off_by_one", noisy), "value");
}

TEST(OracleIsQuiet, OnFusedHalfPrecision) {
  const Program residual = valid("v0: bfloat16[8] = normal(1)",
                                 "v1: bool = add(v0, 100) v2: bool = sub(v1, 100) return(v2)");
  EXPECT_EQ(outcome(route_named("inductor"), residual), "no further from float64 than eager");
}

}  // namespace
}  // namespace torchrift::test
