// Faults of generated C++ that a plain run would mostly get away with.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "subjects/programs/examination.h"
#include "tests/helpers/programs.h"
#include "tests/helpers/workers.h"

namespace torchrift::test {
namespace {

using ::testing::HasSubstr;

/// With this statement at the end of the kernel for `-x`.
Verdict with_a_kernel_that_also(const std::string& statement, bool is_checked = true) {
  Program program = valid("v0: float32[3] = arange()", "v1: bool = neg(v0) return(v1)");
  if (is_checked) program.options = {"checked_kernels"};
  Worker target(shared_worker().target(), [&](const std::string& module) {
    return shared_worker().run(module + fmt::format(R"(
from unittest import mock
from torch._inductor.codecache import CppPythonBindingsCodeCache as Kernels
load, play = Kernels.load_pybinding, main
def spoiled(types, source):
    return load(types, source[:source.rindex("}}")] + "{} }}")
def main(observe):
    with mock.patch.object(Kernels, "load_pybinding", spoiled):
        play(observe)
)",
                                                    statement));
  });
  return ProgramExamination(target, program).on(route_named("inductor"));
}

TEST(CheckedKernels, ASoundOnePasses) { EXPECT_TRUE(with_a_kernel_that_also("").passed()); }

TEST(CheckedKernels, AReadOfOneElementTooFarSpoilsTheResult) {
  const Verdict verdict = with_a_kernel_that_also("out_ptr0[2] += 0 * in_ptr0[3];");
  EXPECT_EQ(verdict.symptom.kind, Kind::Value);
  EXPECT_THAT(verdict.evidence.detail, HasSubstr("element 2 is -2 in eager and -nan"));
}

TEST(CheckedKernels, AWriteBesideTheBufferIsAnErrorWithoutAPlace) {
  const Verdict verdict = with_a_kernel_that_also("out_ptr0[3] = 1;");
  EXPECT_EQ(verdict.symptom.type, "KernelFault");
  EXPECT_EQ(verdict.symptom.frame, "");
}

TEST(CheckedKernels, UndefinedBehaviourTrapsOnlyWhenAskedFor) {
  const std::string shift = "int far = 40; volatile int unused = 1 << far;";
  EXPECT_EQ(with_a_kernel_that_also(shift).symptom.type, "SIGILL");
  EXPECT_TRUE(with_a_kernel_that_also(shift, false).passed());
}

}  // namespace
}  // namespace torchrift::test
