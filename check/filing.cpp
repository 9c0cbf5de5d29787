#include "check/filing.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "check/reduction.h"
#include "support/pattern.h"
#include "triage/cause.h"

namespace torchrift::scripts {
namespace {

/// Counts and not seconds, so that one script always gets one id.
constexpr int64_t kCheapQueries = 60;
constexpr int64_t kCodegenQueries = 6;

/// `__imul__` is `mul_`, as the operator table has it.
std::string operator_name(std::string method) {
  if (!method.starts_with("__")) return method;
  method = method.substr(2, method.size() - 4);
  if (method.starts_with('i') && method != "invert") return method.substr(1) + "_";
  return method.starts_with('r') && method != "rshift" ? method.substr(1) : method;
}

/// These only carry a fault to where it is seen.
bool is_commonplace(std::string name) {
  static const std::set<std::string> kCommonplace{"add",   "sub",     "mul",     "sum",
                                                  "clone", "getitem", "setitem", "get",
                                                  "ones",  "zeros",   "rand",    "randn"};
  if (name.ends_with('_')) name.pop_back();
  return kCommonplace.contains(name.substr(0, name.find('(')));
}

std::vector<std::string> operators_of(ScriptWorker& worker, const std::string& script,
                                      const Report& report) {
  if (report.breach) return {report.breach->type};
  const int step = failing_step(worker, script, report);
  std::set<std::string> names;
  for (const std::string& method :
       worker.run(script, {.stage = kEager, .instrument = "cut-out", .last_step = step}).operators)
    names.insert(operator_name(method));
  return {names.begin(), names.end()};
}

std::set<std::string> telling(const std::vector<std::string>& operators) {
  std::set<std::string> names;
  for (const std::string& name : operators) {
    if (!is_commonplace(name)) names.insert(name.substr(0, name.find('(')));
  }
  return names;
}

bool has_same_cause(const Finding& known, Symptom symptom,
                    const std::vector<std::string>& operators) {
  // Pyro's routes are stages of their own in a campaign, and one stage here.
  if (symptom.frame.starts_with("pyro/")) symptom.stage = known.symptom.stage;
  if (identifies_cause(symptom)) return is_the_same_error(symptom, known.symptom);
  return is_alike(known.symptom, symptom) && !telling(operators).empty() &&
         telling(operators) == telling(known.essentials.operators);
}

/// As in `call 1 of TraceEnum_ELBO.loss: ...`.
std::string inference_in(const Report& report) {
  static const Pattern kLabel(R"(call \d+ of ([^:]+):)");
  const std::vector<Pattern::Groups> found = kLabel.search_all(report.detail);
  return found.empty() ? "Pyro's inference" : found[0][1];
}

Finding finding_of(const Report& report, const ReducedScript& reduced,
                   const std::vector<std::string>& operators) {
  // Without a telling operator, only the reduced script itself says what the cause is.
  Essentials essentials{operators, {Trait::UsersScript}};
  if (telling(operators).empty()) essentials.traits.push_back(Trait::script(reduced.bare));
  Finding finding = name_finding(kFamily, report.symptom, essentials, {});
  essentials.traits = {};
  essentials.operators.resize(std::min<size_t>(operators.size(), 6));
  finding.title = finding.plain_title = name_finding(kFamily, report.symptom, essentials, {}).title;
  // Pyro's inference has no operators to name, but says which of its answers is wrong.
  if (report.symptom.stage == "pyro" && is_silent(report.symptom.kind))
    finding.title += " of " + inference_in(report);
  finding.essentials.traits = {Trait::UsersScript};
  finding.detail = report.detail;
  finding.layers = report.layers();
  name_culprit(finding, report.culprit);
  finding.step = report.difference.verdict.evidence.step;
  finding.expression = report.difference.verdict.evidence.name;
  if (!report.previous_stage.empty()) finding.stages.emplace_back(report.previous_stage, "agrees");
  finding.stages.emplace_back(report.symptom.stage, "differs");
  finding.reduced = reduced.bare;
  finding.reproducer = reduced.reproducer;
  if (!reduced.is_confirmed)
    finding.detail += " (its reproducer has not been seen to fail in a new process)";
  return finding;
}

}  // namespace

Filed file_discrepancy(Store& store, ScriptWorker& worker, const std::string& script,
                       const Report& report, const Progress& progress) {
  const Symptom& symptom = report.symptom;
  std::vector<std::string> operators;
  const std::vector<Finding> findings = store.findings();
  const auto find_known = [&] {
    return std::ranges::find_if(findings, [&](const Finding& known) {
      const Finding own{.symptom = symptom, .essentials = {operators}, .culprit = report.culprit};
      return has_same_cause(known, symptom, operators) || has_the_same_cure(known, own) ||
             (known.original == script && is_alike(known.symptom, symptom));
    });
  };
  Finding finding;
  if (find_known() == findings.end()) {
    const bool is_dear = !report.breach && stage_named(symptom.stage).generates_code;
    int64_t budget = is_dear ? kCodegenQueries : kCheapQueries;
    if (identifies_cause(symptom) || !is_silent(symptom.kind)) budget = 0;
    const ReducedScript reduced =
        reduce(worker, script, report, {.should_stop = [&](size_t lines, int64_t queries) {
                 progress(fmt::format("looking for its cause: {} lines, query {}", lines, queries));
                 return queries >= budget;
               }});
    if (is_silent(symptom.kind)) operators = operators_of(worker, reduced.bare, report);
    finding = finding_of(report, reduced, operators);
  }

  const int64_t campaign = store.begin_campaign("check", store.target_id(worker.target()),
                                                {{"script", worker.settings().name}});
  const int64_t case_id = store.add_case(campaign,
                                         {.family = kFamily,
                                          .symptom = symptom,
                                          .detail = report.detail,
                                          .original = script,
                                          .reduced = script},
                                         std::nullopt);
  Filed filed{finding.id};
  if (const auto known = find_known(); known != findings.end()) {
    filed.id = known->id;
    store.join_finding(case_id, known->id);
  } else {
    filed.is_new = store.add_finding(case_id, finding, report.difference.observed);
  }
  store.end_campaign(campaign, {{"finding", filed.id}});
  return filed;
}

}  // namespace torchrift::scripts
