#include "triage/retest.h"

#include <fmt/format.h>

#include "oracles/limits.h"
#include "oracles/scrub.h"
#include "program/text.h"
#include "subjects/examination.h"
#include "subjects/families.h"
#include "support/text.h"
#include "triage/cause.h"

namespace torchrift {
namespace {

bool is_own_assertion(const Failure& failure) {
  const bool is_in_library = !failure.frame.empty() && !failure.frame.starts_with("torch/testing/");
  return !is_in_library && (failure.type == "AssertionError" || failure.type == "TypeError");
}

bool shows(const Observation& ending, const Symptom& symptom) {
  const Failure& failure = ending.failure;
  switch (symptom.kind) {
    case Kind::Crash:
      return ending.outcome == Outcome::Crashed;
    case Kind::Hang:
      return ending.outcome != Outcome::Raised;
    case Kind::Memory:
      return ending.outcome != Outcome::Raised || failure.type == "MemoryError" ||
             failure.message.find("allocate") != std::string::npos;
    case Kind::Exception:
      // Either may be reworded or moved while the fault stays. A message that quotes the program's
      // values is not kept.
      return failure.type == symptom.type &&
             (failure.frame == symptom.frame || symptom.message.empty() ||
              scrub(failure.message) == symptom.message);
    case Kind::ExceptionType:
      return symptom.type.starts_with(failure.type + " ");
    case Kind::MissingException:
      return is_own_assertion(failure);
    default:
      // A silent fault with a type is one that may also raise.
      return is_own_assertion(failure) || !symptom.type.empty();
  }
}

}  // namespace

Retested retest(ScriptWorker& worker, const Finding& finding) {
  if (finding.essentials.has(Trait::option("cuda")))
    return {.finding_id = finding.id,
            .reason = "it needs a GPU; a campaign with --device cuda replays it"};
  worker.keep_warm(finding.symptom.stage);
  const Observation ending = worker.run(finding.reproducer, {}).ending;
  if (ending.outcome == Outcome::Returned) return {finding.id, {{Sighting::Result::Gone}}};
  if (shows(ending, finding.symptom)) return {finding.id, Sighting{}};

  const Failure& failure = ending.failure;
  const std::string detail =
      ending.outcome == Outcome::TimedOut
          ? "it does not finish"
          : shorten(fmt::format("{}: {}", failure.type, headline(failure.message)), 300);
  if (failure.type == "ModuleNotFoundError" || declared_limit(failure))
    return {.finding_id = finding.id, .reason = detail};
  return {finding.id, {{Sighting::Result::Different, detail}}};
}

Retested retest_program(Worker& worker, const Finding& finding) {
  SubjectPtr program;
  try {
    program = parse_subject(finding.reduced);
  } catch (const ParseError& error) {
    return {.finding_id = finding.id, .reason = error.what()};
  }
  const Verdict verdict = program->examination(worker)->on(route_named(finding.symptom.stage));
  if (verdict.passed()) return {finding.id, {{Sighting::Result::Gone}}};
  if (!verdict.failed()) return {.finding_id = finding.id, .reason = verdict.reason};
  if (is_alike(verdict.symptom, finding.symptom)) return {finding.id, Sighting{}};
  return {finding.id, {{Sighting::Result::Different, verdict.evidence.detail}}};
}

}  // namespace torchrift
