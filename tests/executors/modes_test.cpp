#include <gmock/gmock.h>

#include "subjects/programs/examination.h"
#include "subjects/programs/subject.h"
#include "tests/helpers/workers.h"

namespace torchrift::test {
namespace {

TEST(Worker, WithoutForksEachChildIsANewInterpreter) {
  WorkerOptions options = test_worker_options();
  options.forks = false;
  Worker worker(options);
  const Observation run = worker.run("import sys\nraise ValueError(sys.argv[1])");
  EXPECT_EQ(run.failure.message, "--child");
  EXPECT_TRUE(ProgramExamination(worker, sample_program()).on(route_named("aot")).passed());
}

TEST(Worker, ARecursionThroughCodeWithoutAHashIsAnErrorAndNoCrash) {
  const Observation run = shared_worker().run(R"(
def main(observe):
    main(observe)
main.__code__ = main.__code__.replace(co_consts=(*main.__code__.co_consts, {})))");
  EXPECT_EQ(run.failure.type, "RecursionError");
}

TEST(Worker, KernelsAreBuiltByClangUnlessTheStockToolchainIsAskedFor) {
  const std::string module = R"(
import torch
def main(observe):
    torch.compile(lambda x: (x.sin() * 7, x.argmax(), x.half().amin(), x.long() // 3))(torch.ones(40))
    (library,) = {line.split()[-1] for line in open("/proc/self/maps") if ".main.so" in line} - before
    raise ValueError(b"clang version" in open(library, "rb").read())
before = {line.split()[-1] for line in open("/proc/self/maps")})";
  EXPECT_EQ(shared_worker().run(module, Toolchain::Quick).failure.message, "True");
  EXPECT_EQ(shared_worker().run(module, Toolchain::Stock).failure.message, "False");
}

}  // namespace
}  // namespace torchrift::test
