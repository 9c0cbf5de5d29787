// The family `python` against the real CPython and Dynamo, as they are and with faults put in.

#include <gmock/gmock.h>

#include "generators/language/programs.h"
#include "subjects/language/examination.h"
#include "subjects/language/subject.h"
#include "tests/helpers/workers.h"
#include "tests/language/programs.h"
#include "triage/confirmation.h"

namespace torchrift::test {
namespace {

using language::LanguageExamination;
using ::testing::Contains;
using ::testing::HasSubstr;

constexpr const char* kList = R"(["list literal", 0])";
constexpr const char* kPop = R"(["keep", ["v"], ["list.pop", 0, ["xs"]]])";

/// Dynamo, inside the wrapper of this name in interpreters.py.
Route faulty(const std::string& wrapper) {
  Route route = backend_route(wrapper);
  route.spell = [wrapper](const python::Harness& harness) {
    return python::Compilation{
        .expression = fmt::format(R"(interpreters.{}(torch.compile({}, backend="eager")))", wrapper,
                                  harness.callee),
        .imports = {"interpreters"}};
  };
  return route;
}

bool passes(const std::string& script) {
  return shared_worker().run(script + "\ndef main(observe): pass\n").outcome == Outcome::Returned;
}

void expect_caught(const language::Program& program, const std::string& wrapper,
                   const std::string& where) {
  SCOPED_TRACE(wrapper + " " + where);
  const Route& dynamo = route_named("dynamo");
  const Route route = faulty(wrapper);
  LanguageExamination examination(shared_worker(), program);
  EXPECT_TRUE(examination.on(dynamo).passed()) << examination.on(dynamo).reason;
  const Verdict& verdict = examination.on(route);
  ASSERT_TRUE(verdict.failed()) << verdict.reason;
  EXPECT_THAT(verdict.evidence.detail, HasSubstr(where));
  const SubjectPtr subject = language::subject_of(program);
  EXPECT_FALSE(passes(subject->reproducer(route, verdict))) << subject->reproducer(route, verdict);
  EXPECT_TRUE(passes(subject->reproducer(dynamo, verdict)));
}

TEST(PythonTrial, NoProgramWritesPastAnOrderedDict) {
  const auto with_base = [](int base) {
    const auto table = fmt::format(R"(["dict subclass", {}, 0, ["dict literal", 0]])", base);
    return python_program(variable("d", "argument", table),
                          R"(["unbound dict method", 3, ["d"], ["key", 0]])");
  };
  EXPECT_TRUE(
      LanguageExamination(shared_worker(), with_base(0)).on(route_named("dynamo")).passed());
  EXPECT_ANY_THROW(with_base(1));
}

TEST(PythonTrial, AReproducerInWhichEagerDoesNotRaiseConfirmsNothing) {
  const auto program = python_program(variable("xs", "argument", kList), kPop);
  const Verdict claimed = Verdict::fail({Kind::MissingException, "dynamo", "KeyError"}, {});
  const ScriptResult script = shared_worker().run_script(
      language::subject_of(program)->reproducer(route_named("dynamo"), claimed));
  EXPECT_FALSE(script.status.value().succeeded());
  EXPECT_FALSE(shows(script, claimed.symptom, {})) << script.output;
}

TEST(PythonTrial, SeesAllThatACallerCan) {
  expect_caught(python_program(variable("xs", "argument", kList), kPop), "copies_arguments", "xs");
  for (const char* origin : {"global", "cell", "module", "class"})
    expect_caught(python_program(variable("xs", origin, kList), kPop), "calls_twice", "xs");
  expect_caught(python_program(variable("it", "argument", R"(["iterator literal", 0])"),
                               R"(["keep", ["v"], ["it"]])"),
                "advances_its_last_argument", "list(it)");
  expect_caught(
      python_program(variable("xs", "argument", kList, true), R"(["keep", ["v"], ["xs"]])"),
      "copies_results", "out[1]");
  expect_caught(python_program(variable("n", "global", R"(["integer", 0])", true),
                               R"(["keep", ["v"], ["n"]])",
                               R"(["block", ["assignment", 0, ["n"], ["integer", 3]]])"),
                "remembers", "out[0]");
}

TEST(PythonTrial, AStandInThatBehavesAlikeIsNoDifference) {
  for (const char* value :
       {R"(["operator.methodcaller", 0])", R"(["iter with a sentinel", 1, 0])"}) {
    const language::Program program = python_program(variable("v", "local", R"(["None"])", true),
                                                     fmt::format(R"(["keep", ["v"], {}])", value));
    const Verdict verdict = LanguageExamination(shared_worker(), program).on(route_named("dynamo"));
    EXPECT_TRUE(verdict.passed()) << value << verdict.evidence.detail << verdict.reason;
  }
}

TEST(PythonTrial, AFrameThatDynamoSkipsIsNotTried) {
  const std::string xs = variable("xs", "argument", kList);
  LanguageExamination traced(shared_worker(),
                             python_program(xs, std::string(kPop) + R"(, ["graph break"])"));
  EXPECT_TRUE(traced.on(route_named("dynamo")).passed());
  EXPECT_EQ(traced.tracing().traced, 2);
  EXPECT_THAT(traced.tracing().passing, Contains("python list.pop"));

  LanguageExamination skipped(
      shared_worker(),
      python_program(xs, std::string(kPop) + R"(, ["for", 0, ["block", ["graph break"]]])"));
  EXPECT_TRUE(skipped.on(route_named("dynamo")).skipped());
  EXPECT_EQ(skipped.tracing().reached, 3);
  EXPECT_EQ(skipped.tracing().traced, 0);
  EXPECT_THAT(skipped.tracing().stopping, Contains("python break within for"));
}

TEST(PythonTrial, ARefusalThatTheProgramCatchesIsNoWrongResult) {
  const std::string pops = R"(["compile region that is a closure", 0, 0,
                               ["list.pop", 0, ["xs"]], ["x"], ["v"]])";
  const auto program = python_program(variable("xs", "local", R"(["list literal", 2])"),
                                      R"(["try", ["block", )" + pops + R"(], ["v2"]])");
  LanguageExamination examination(shared_worker(), program);
  const Verdict& verdict = examination.on(route_named("dynamo"));
  EXPECT_EQ(verdict.reason, "PyTorch declines this use") << verdict.evidence.detail;
}

TEST(PythonTrial, OneCallIsReproducedWithoutAHarness) {
  const SubjectPtr program = language::subject_of(python_program(
      variable("xs", "argument", kList) + "," + variable("v", "local", R"(["None"])", true), kPop));
  const Verdict verdict = Verdict::fail({.kind = Kind::Value}, {.expression = "repr(out[1])"});
  EXPECT_THAT(program->reproducer(route_named("dynamo"), verdict),
              HasSubstr("\neager = repr(f(torch.ones(2), [1, 2])[1])\n"));
}

TEST(PythonTrial, EachRouteTakesTheSample) {
  const SubjectPtr program =
      language::subject_of(python_program(variable("xs", "argument", kList), kPop));
  const auto examination = program->examination(shared_worker());
  for (const char* route : {"dynamo", "aot", "export"})
    EXPECT_TRUE(examination->on(route_named(route)).passed()) << route;
  EXPECT_TRUE(passes(program->self_checking_script(route_named("dynamo")).value()));
  EXPECT_FALSE(passes(program->self_checking_script(faulty("copies_arguments")).value()));
}

/// A difference between two plain runs would be a false alarm on any route.
TEST(PythonPrograms, AreValidAndLeaveNothingOpen) {
  Route again = route_named("copy");
  again.name = "again";
  again.terms = route_named("dynamo").terms;
  again.spell = [](const python::Harness& harness) { return python::Compilation{harness.callee}; };
  Rng rng(4);
  int returned = 0;
  for (int i = 0; i < 600; ++i) {
    const SubjectPtr program = language::subject_of(language::generate(rng));
    EXPECT_TRUE(program->needs().empty() || shared_worker().has_module(program->needs()))
        << program->needs();
    const auto examination = program->examination(shared_worker());
    const Observation& eager = examination->eager();
    returned += eager.outcome == Outcome::Returned ? 1 : 0;
    EXPECT_TRUE(eager.outcome == Outcome::Returned || program->may_raise(eager.failure))
        << program->text() << eager.failure.message;
    EXPECT_FALSE(examination->on(again).failed())
        << program->text() << examination->on(again).evidence.detail;
  }
  EXPECT_GT(returned, 500);
}

}  // namespace
}  // namespace torchrift::test
