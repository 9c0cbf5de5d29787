#include "subjects/language/examination.h"

#include <fmt/format.h>

#include <algorithm>

#include "routes/capabilities.h"
#include "subjects/language/essentials.h"
#include "support/pattern.h"

namespace torchrift::language {
namespace {

/// Dynamo takes a long time over each item, which would pass for a hang.
constexpr size_t kMostValues = 1000;

bool is_large(const Observation& run) {
  if (run.outcome != Outcome::Returned && run.outcome != Outcome::Raised) return true;
  size_t values = 0;
  for (const Snapshot& snapshot : run.snapshots) values += 1 + snapshot.elements.size();
  return values > kMostValues;
}

std::set<const Node*> statements_at(const Listing& listing, const std::vector<int>& lines) {
  std::set<const Node*> statements;
  for (const int line : lines) {
    if (line > 0 && line <= std::ssize(listing)) statements.insert(listing[line - 1].statement);
  }
  statements.erase(nullptr);
  return statements;
}

Tracing tracing_of(const Program& program, const Listing& listing, const Observation& eager,
                   const Observation& compiled) {
  const std::set<const Node*> reached = statements_at(listing, eager.interpreted_lines);
  const std::set<const Node*> skipped = statements_at(listing, compiled.interpreted_lines);
  const std::set<const Node*> stopping = statements_at(listing, compiled.stopping_lines);
  Tracing tracing;
  visit(program.body, {}, [&](const Node& node, const Site&) {
    if (node.type() != Type::Statement) return;
    ++tracing.drawn;
    if (!reached.contains(&node)) return;
    ++tracing.reached;
    const bool stops = stopping.contains(&node) && !breaks_on_purpose(node);
    if (!stops && skipped.contains(&node)) return;
    tracing.traced += stops ? 0 : 1;
    for (std::string& feature : features_of_statement(program, node))
      (stops ? tracing.stopping : tracing.passing).push_back(std::move(feature));
  });
  // It cannot resume within some constructs, and then leaves the whole function to Python.
  if (tracing.stopping.empty()) {
    std::ranges::copy(features_of_breaks(program),
                      std::back_inserter(tracing.traced == 0 ? tracing.stopping : tracing.passing));
  }
  // Dynamo may give up at a first value, or when it rebuilds the results.
  if (tracing.traced < tracing.reached && stopping.empty()) tracing.stopping = features_of(program);
  return tracing;
}

/// It passes on whatever the compiled code raises.
bool is_the_wrapper(const std::string& frame) {
  return frame.starts_with("torch/_dynamo/eval_frame.py") ||
         frame.starts_with("torch/nn/modules/module.py");
}

/// Python's own exceptions quote the program's values, so only their place tells their cause.
bool quotes_values(const std::string& type) {
  static const Pattern kOwn("(Value|Type|Key|Index|Attribute|Overflow|ZeroDivision|Axis)Error");
  return kOwn.match(type).has_value();
}

/// What fails to be a constant says less than who took it for one.
void blame_the_asker(Failure& failure) {
  static const Pattern kFrame(
      R"re(/(torch/[^"]+)", line \d+, in (?!\w*as_python_c|realize)(\w+))re");
  if (!failure.frame.ends_with(":as_python_constant")) return;
  const std::vector<Pattern::Groups> frames = kFrame.search_all(failure.traceback);
  if (!frames.empty()) failure.frame = frames.back()[1] + ":" + frames.back()[2];
}

}  // namespace

std::string LanguageExamination::eager_module() const {
  return text_of(worker_module(program_, harness_of(program_, false), {}));
}

const Passage& LanguageExamination::passage_on(const Route& route) {
  return passages_.try_emplace(route.name, program_, route).first->second;
}

const Observation& LanguageExamination::reference_for(const Passage& passage) {
  return run_once(text_of(worker_module(passage.program, passage.harness, {})));
}

std::optional<Verdict> LanguageExamination::declined_by(const Route& route) {
  if (auto unmet = unmet_need(target(), route, terms(route))) return unmet;
  const Passage& passage = passage_on(route);
  const Observation& eager = reference_for(passage);
  if (is_large(eager)) return Verdict::not_tried("its values grow too large");
  if (!passage.terms.follows_state && eager.outcome != Outcome::Returned)
    return Verdict::not_tried("export takes nothing that raises");
  return std::nullopt;
}

RunPtr LanguageExamination::run(const Route& route, const Request& request) {
  using Side = Request::Side;
  const Passage& passage = passage_on(route);
  Observation seen = reference_for(passage);
  if (request.side == Side::Route) {
    const Listing listing = worker_module(passage.program, passage.harness, passage.compilation);
    const Observation eager =
        std::exchange(seen, run_module(text_of(listing), route.nominal_seconds));
    blame_the_asker(seen.failure);
    const Tracing tracing = tracing_of(passage.program, listing, eager, seen);
    if (tracing_.drawn == 0 && target().has_line_coverage) tracing_ = tracing;
    if (tracing.traced < tracing.reached) {
      seen.not_compared.push_back(fmt::format("{} of {} statements were left to Python",
                                              tracing.reached - tracing.traced, tracing.reached));
      if (tracing.traced == 0) seen.compiled_graphs = 0;
    }
  } else if (request.side != Side::Reference) {
    return nullptr;  // it is seeded, and its numbers are Python's
  }
  Run result = *run_of(std::move(seen));
  result.steps[0].is_exact = true;
  return std::make_shared<Run>(std::move(result));
}

Verdict LanguageExamination::restated(const Route& /*route*/, Verdict failure, size_t /*step*/) {
  Symptom& symptom = failure.symptom;
  Evidence& evidence = failure.evidence;
  if (is_silent(symptom.kind)) {
    // Which of these shows first depends on the values, and not on the fault.
    const bool is_of_storage = symptom.kind == Kind::Aliasing && evidence.expression.empty();
    if (!is_of_storage && symptom.kind != Kind::RequiresGrad) symptom = {.kind = Kind::Value};
    // A length or a list of names needs no `repr`.
    if (evidence.name.ends_with(')') && evidence.expression.starts_with("repr("))
      evidence.expression = evidence.name;
  } else if (symptom.kind != Kind::Exception || is_the_wrapper(symptom.frame)) {
    symptom.frame = symptom.message = "";
  } else if (quotes_values(symptom.type) || symptom.type.starts_with("AsPythonConstant")) {
    symptom.message.clear();
  }
  return failure;
}

}  // namespace torchrift::language
