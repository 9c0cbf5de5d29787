#include <gmock/gmock.h>

#include <cstdlib>

#include "subjects/programs/examination.h"
#include "subjects/programs/subject.h"
#include "support/error.h"
#include "tests/helpers/programs.h"
#include "tests/helpers/workers.h"

namespace torchrift::test {
namespace {

using ::testing::HasSubstr;

Observation run_body(Worker& worker, const std::string& line) {
  return worker.run("import os, signal, sys, torch\ndef main(observe):\n    " + line + "\n");
}

void expect_still_works(Worker& worker) {
  const Observation seen = run_body(worker, "observe(0, output={'out': torch.tensor([7])})");
  ASSERT_EQ(seen.snapshots.size(), 1U);
  EXPECT_EQ(seen.snapshots[0].elements.integers(), std::vector<int64_t>{7});
}

TEST(Worker, SurvivesWhatATargetDoes) {
  Worker& worker = shared_worker();
  EXPECT_EQ(run_body(worker, "print('x' * 10_000_000); print('y', file=sys.stderr)").outcome,
            Outcome::Returned);
  EXPECT_EQ(run_body(worker, "sys.exit(4)").failure.type, "SystemExit");
  EXPECT_EQ(run_body(worker, "os._exit(4)").failure.type, "exit status 4");
  EXPECT_EQ(run_body(worker, R"(raise ValueError('\udc80'))").failure.type, "ValueError");
  expect_still_works(worker);
  // The parent of a run is the fork server.
  EXPECT_EQ(run_body(worker, "os.kill(os.getppid(), signal.SIGKILL)").outcome, Outcome::Crashed);
  expect_still_works(worker);
}

TEST(Worker, CarriesMoreValuesThanFitIntoAMessage) {
  const Observation seen = run_body(
      shared_worker(),
      "for step in range(20): observe(step, output={'out': torch.arange(2.0**21) + step})");
  ASSERT_EQ(seen.snapshots.size(), 20U) << seen.failure.type;
  EXPECT_EQ(seen.snapshots[0].elements[5], 5);
  EXPECT_EQ(seen.snapshots[19].elements[(1 << 21) - 1], (1 << 21) + 18);
}

TEST(Worker, GoesOnWhenTheCacheIsEmptied) {
  const TemporaryFolder cache;
  const std::filesystem::path usual = cache_home();
  setenv("XDG_CACHE_HOME", cache.path().c_str(), 1);
  Worker worker({});
  setenv("XDG_CACHE_HOME", usual.c_str(), 1);
  ASSERT_GT(std::filesystem::remove_all(cache.path() / "torchrift"), 0U);
  expect_still_works(worker);
}

TEST(Worker, HalfAFrameOrAGarbledOneIsAnObservation) {
  Worker worker({.seconds = 3});
  const auto sending = [&](const std::string& bytes, const std::string& then) {
    return run_body(worker,
                    "sys._getframe(2).f_locals['connection'].sendall(" + bytes + "); " + then);
  };
  EXPECT_EQ(sending(R"(b'\x09\0\0\0{"o')", "os._exit(0)").outcome, Outcome::Crashed);
  EXPECT_EQ(sending(R"(b'\x09\0\0\0{"o')", "signal.pause()").outcome, Outcome::TimedOut);
  EXPECT_EQ(sending(R"(b'\x02\0\0\0{"')", "signal.pause()").failure.type, "a garbled reply");
  expect_still_works(worker);
}

TEST(Worker, ReplacesItsChildAfterAFailure) {
  Worker& worker = shared_worker();
  run_body(worker, "torch.poisoned = True");
  ASSERT_EQ(run_body(worker, "torch.poisoned").outcome, Outcome::Returned);
  run_body(worker, "1 / 0");
  EXPECT_EQ(run_body(worker, "torch.poisoned").failure.type, "AttributeError");
}

TEST(Worker, ReportsTheLinesThatOnlyACompileReaches) {
  Worker& worker = shared_worker();
  worker.replace_child();
  ProgramExamination examination(worker, sample_program());
  examination.eager();
  worker.take_features();
  ProgramExamination(worker, sample_program()).eager();
  EXPECT_THAT(worker.take_features(), ::testing::IsEmpty());
  examination.on(route_named("aot"));
  EXPECT_GT(worker.take_features().size(), 1000U);
}

TEST(Worker, TakesShortcutsInARunAndNoneInAScript) {
  const std::string check =
      "import sympy; assert sympy.simplify.__module__.startswith('sympy'), 'a shortcut'";
  EXPECT_EQ(run_body(shared_worker(), check).failure.message, "a shortcut");
  const ScriptResult script = shared_worker().run_script(check + "; print('stock')");
  EXPECT_EQ(script.output, "stock\n");
  EXPECT_EQ(run_body(shared_worker(),
                     "import sympy; x = sympy.Symbol('x'); "
                     "assert [sympy.simplify((x * x + n * x) / x) for n in (1, 2, 1)] == "
                     "[x + 1, x + 2, x + 1]")
                .outcome,
            Outcome::Returned);
}

TEST(Worker, AScriptInAForkEndsAsInANewProcessAndLeavesNothingBehind) {
  const auto run = [](const std::string& source) {
    return shared_worker().run_script_in_fork("import os, sympy, torch\n" + source);
  };
  const ScriptResult failed = run("torch.marked = True\nassert __name__ != '__main__', 'main'");
  EXPECT_EQ(failed.status.value().describe(), "exit status 1");
  EXPECT_THAT(failed.output, ::testing::EndsWith("\nAssertionError: main\n"));
  EXPECT_EQ(run("os.abort()").status.value().describe(), "SIGABRT");
  const ScriptResult passed = run("print(hasattr(torch, 'marked'), sympy.simplify.__module__)");
  EXPECT_TRUE(passed.status.value().succeeded());
  EXPECT_EQ(passed.output, "False sympy.simplify.simplify\n");
}

TEST(Worker, ForksNoCompilePoolWhateverTheTargetsDefault) {
  Worker worker({.environment = {{"TORCHINDUCTOR_COMPILE_THREADS", "2"}}});
  EXPECT_EQ(
      run_body(worker, "raise ValueError(torch._inductor.config.compile_threads)").failure.message,
      "1");
}

TEST(Worker, NamesWhyAnInterpreterIsUnusable) {
  EXPECT_THAT([] { Worker({.python = "/no/such/python"}); },
              ::testing::ThrowsMessage<UserError>(HasSubstr("does not exist")));
  EXPECT_THAT([] { Worker({.python = "false"}); },
              ::testing::ThrowsMessage<UserError>(HasSubstr("exit status 1")));
}

TEST(Routes, EachAgreesWithEagerForwardAndBackward) {
  ProgramExamination examination(shared_worker(), sample_program());
  for (const char* name : {"dynamo", "aot", "inductor"}) {
    const Route& route = route_named(name);
    EXPECT_TRUE(examination.on(route).passed())
        << route.name << ": " << examination.on(route).evidence.detail;
    const RunPtr run = examination.run(route, {Request::Side::Route});
    EXPECT_NE(run->steps.at(0).observation.counterpart({.step = 1, .name = "x.grad"}), nullptr);
  }
}

TEST(Routes, NothingCompiledIsASkip) {
  const Program program = valid("v0: float32[2] = arange()", "return(v0)");
  EXPECT_EQ(ProgramExamination(shared_worker(), program).on(route_named("dynamo")).reason,
            "nothing was compiled");
}

}  // namespace
}  // namespace torchrift::test
