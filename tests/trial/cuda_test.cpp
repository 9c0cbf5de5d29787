// What can be told of the CUDA path without a GPU.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "executors/builtin/run.h"
#include "observations/wire.h"
#include "subjects/programs/examination.h"
#include "subjects/programs/subject.h"
#include "subjects/recording.h"
#include "tests/helpers/programs.h"
#include "tests/helpers/workers.h"

namespace torchrift::test {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

Program on_cuda(const std::string& function) {
  Program program = valid("v0: float32[2] = arange()", function);
  program.options = {"cuda", "script"};
  return program;
}

/// The built-in executor answers, and says that its tensors lie there.
Verdict verdict_with_tensors(const std::string& where, const Program& program, const char* route) {
  Worker target(Target{}, [&](const std::string&) {
    Observation seen = builtin::run(program).observation;
    for (Snapshot& snapshot : seen.snapshots) snapshot.text = where;
    seen.compiled_graphs = 1;
    return seen;
  });
  return ProgramExamination(target, program).on(route_named(route));
}

TEST(Cuda, ARunOnTheCpuDoesNotPassForOne) {
  const Program negation = on_cuda("v1: bool = neg(v0) return(v1)");
  EXPECT_TRUE(verdict_with_tensors("on cuda:0", negation, "aot").passed());
  EXPECT_EQ(verdict_with_tensors("", negation, "aot").reason, "it has not run on a GPU");
  EXPECT_EQ(
      verdict_with_tensors("on cuda:0", on_cuda("v1: bool = ones([2]) return(v1)"), "jit").reason,
      "TorchScript ignores the default device");
}

TEST(Cuda, AutocastIsTheGpus) {
  const Program program = dressed(R"(option cuda
    regions { r0: function() r1: autocast() } inputs { v0: float32[2, 2] = arange() }
    function { v1: bool = mm(v0, v0) in r1 return(v1) } scenario { call() })");
  EXPECT_THAT(python::worker_module(program, {}),
              HasSubstr(R"(with torch.autocast("cuda", torch.bfloat16):)"));
}

TEST(Cuda, TheDefaultDevicesModeIsNotThePlaceOfAnError) {
  const auto frame_under = [](const std::string& line) {
    return shared_worker()
        .run("import torch\ndef main(observe):\n    " + line + "\n    torch.ones(2).view(3)\n")
        .failure.frame;
  };
  EXPECT_EQ(frame_under("torch.set_default_device('meta')"), frame_under("pass"));
}

TEST(Cuda, AFakeCudaTensorIsNotTakenForJudged) {
  const Observation seen = shared_worker().run(R"(import torch
def main(observe):
    with torch._subclasses.FakeTensorMode():
        fake = torch.empty(2, device="cuda")
    observe(0, output={"out": fake})
)");
  EXPECT_EQ(seen.outcome, Outcome::Returned) << seen.failure.traceback;
  EXPECT_FALSE(seen.snapshots.at(0).has_elements());
}

TEST(Cuda, AGraphThatWasNeverReplayedIsSaid) {
  const Observation seen =
      shared_worker().run("OPTIONS = {\"triton.cudagraphs\": True}\ndef main(observe): pass");
  EXPECT_THAT(seen.not_compared, Contains("no CUDA graph was replayed"));
}

TEST(Cuda, AProgramThatEagerRejectsIsNotJudged) {
  Json record =
      record_requests({subject_of(on_cuda("v1: bool = neg(v0) return(v1)")), &route_named("aot")});
  record["target"] = shared_worker().target();
  // This PyTorch has no CUDA, so both sides raise alike.
  for (const Json& module : record.at("modules"))
    record["replies"].push_back(shared_worker().run(module));
  EXPECT_EQ(judge_replies(record).reason, "eager rejects it");
}

}  // namespace
}  // namespace torchrift::test
