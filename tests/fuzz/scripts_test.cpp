// Emitted scripts must fail with a fault and pass without it.

#include <gtest/gtest.h>

#include "subjects/programs/checks.h"
#include "subjects/programs/examination.h"
#include "subjects/programs/subject.h"
#include "tests/helpers/programs.h"
#include "tests/helpers/workers.h"

namespace torchrift::test {
namespace {

/// In the warm worker, since a new interpreter for each script would take minutes.
bool passes(const std::string& script) {
  return shared_worker().run(script + "\ndef main(observe):\n    pass\n").outcome ==
         Outcome::Returned;
}

std::vector<std::pair<std::string, Program>> faults() {
  const std::string floats = "v0: float32[4] = normal(1)";
  const Program sine = valid(floats, "v1: bool = sin(v0) return(v1)");
  const Program trained =
      valid(floats + " requires_grad", "v1: bool = sin(v0) v2: bool = cos(v0) return(v1, v2)",
            "call() backward() resize(4, 5) call()");
  return {
      {"off_by_a_thousandth", sine},
      {"off_by_one", valid("v0: float32[2] = values(nan, 1.0)", "v1: bool = neg(v0) return(v1)")},
      {"off_by_one", valid(floats, "v1: bool = rand([4]) v2: bool = add(v0, v1) return(v2)")},
      {"extra_dimension", sine},
      {"wider_dtype", sine},
      {"cannot_compile", sine},
      {"loses_writes",
       valid(floats, "add_(v1, 1) return()", "call()", "v1: bool = getitem(v0, [1:])")},
      {"copies_outputs", valid(floats, "v1: bool = getitem(v0, [1:]) return(v1)")},
      {"detaches_outputs", valid(floats + " requires_grad", "v1: bool = sin(v0) return(v1)")},
      {"doubles_gradients", trained}};
}

TEST(Reproducer, FailsOnlyWhileTheFaultIsThere) {
  auto cases = faults();
  const Program out_of_range = parsed("v0: float32[2] = arange() v1: int64[1] = values(5)",
                                      "v2: float32[1] = index(v0, [v1]) return(v2)");
  cases.emplace_back("ignores_bad_indices", out_of_range);
  cases.emplace_back("raises_another_type", out_of_range);
  cases.emplace_back("off_by_one",
                     valid("v0: float32[1] = values(1000000.0)", "v1: bool = neg(v0) return(v1)"));
  for (const auto& [backend, program] : cases) {
    const Verdict verdict = ProgramExamination(shared_worker(), program).on(backend_route(backend));
    ASSERT_TRUE(verdict.failed()) << backend;
    const std::string script = reproducer_for(program, backend_route(backend), verdict);
    EXPECT_FALSE(passes(script)) << script;
    EXPECT_TRUE(passes(reproducer_for(program, route_named("dynamo"), verdict))) << script;
  }
}

TEST(SelfCheckingScript, FailsOnlyWithAFault) {
  for (const auto& [backend, program] : faults()) {
    EXPECT_FALSE(passes(self_checking_script_for(program, backend_route(backend)).value()))
        << backend;
    EXPECT_TRUE(passes(self_checking_script_for(program, route_named("dynamo")).value()))
        << backend;
  }
}

TEST(SelfCheckingScript, AllowsForRoundingOrIsNotWritten) {
  const Program cancels =
      valid("v0: float32[8] = normal(1)",
            "v1: bool = add(v0, 100000.0) v2: bool = sub(v1, 100000.0) return(v2)");
  EXPECT_TRUE(passes(self_checking_script_for(cancels, backend_route("in_float64")).value()));
  const Program on_the_edge =
      valid("v0: float32[1] = values(0.0)", "v1: bool = exp(v0) v2: bool = ge(v1, 1) return(v2)");
  EXPECT_FALSE(self_checking_script_for(on_the_edge, route_named("dynamo")));
}

}  // namespace
}  // namespace torchrift::test
