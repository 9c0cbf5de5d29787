// torchrift._core: the trial and the store, with JSON text on both sides.

#include <SQLiteCpp/Exception.h>
#include <fmt/format.h>
#include <pybind11/functional.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <nlohmann/json.hpp>

#include "corpus/finding_json.h"
#include "corpus/issue_draft.h"
#include "observations/blame.h"
#include "subjects/model/runnable.h"
#include "support/error.h"
#include "trial/guilty_layer.h"
#include "trial/laws.h"
#include "trial/trial.h"

namespace torchrift {
namespace {

/// For each route, in the order of the stages, the keys of a `RouteResult`.
std::string compare(const std::string& facts, const std::vector<std::string>& names,
                    const std::function<std::string(const std::string&)>& runner) {
  ModelRunnable model(Json::parse(facts),
                      [&](const Json& request) { return Json::parse(runner(dump(request))); });
  Trial trial(model);
  Json results = Json::array();
  bool has_failed = false;
  for (const Route* route : model_routes(names)) {
    Judgement judgement = trial.examine(*route);
    std::vector<Submodule> layers;
    // The first route that differs names the layer, also one that rounding would have hidden.
    if (!has_failed && (judgement.verdict.failed() || judgement.has_grown)) {
      if (const auto guilty = find_guilty_layer(model, *route, judgement)) {
        layers = guilty->layers;
        if (!judgement.verdict.failed()) judgement = guilty->judgement;
      }
    }
    has_failed |= judgement.verdict.failed();
    const Verdict& verdict = judgement.verdict;
    if (verdict.result == Verdict::Result::Broken) throw UserError(explanation_of(verdict));
    Json result{{"verdict", verdict.passed() ? "agree" : "skip"},
                {"detail", explanation_of(verdict)},
                {"ran", verdict.is_sound() || verdict.failed()},
                {"not_compared", judgement.not_compared}};
    if (verdict.failed()) {
      const Mistake& mistake = judgement.mistake;
      result.update({{"verdict", "discrepancy"},
                     {"kind", name_of(verdict.symptom.kind)},
                     {"path", verdict.evidence.name},
                     {"module", blame_json(layers, {}).at("module")},
                     {"module_place", blame_json(layers, {}).at("module_place")},
                     {"traceback", judgement.observed.other.failure.traceback}});
      if (!mistake.what.empty())
        result["detail"] =
            fmt::format("{}; {}. {}", verdict.evidence.detail, mistake.what, mistake.cure);
    }
    results.push_back({route->name, result});
  }
  return dump(results);
}

std::string check_flow(const std::string& claims) {
  const LawReport report = judge_laws(Json::parse(claims));
  Json result{{"held", report.held}, {"not_compared", report.not_compared}};
  if (const auto& breach = report.breach)
    result.update({{"layer", breach->layer}, {"law", breach->law}, {"detail", breach->detail}});
  return dump(result);
}

std::string read_findings(const std::string& database) {
  Json rows = Json::array();
  for (const Finding& finding : Store(database, Store::Mode::MustExist).findings()) {
    rows.push_back(overview_of(finding));
    rows.back().update({{"detail", finding.detail}, {"reproducer", finding.reproducer}});
  }
  return dump(rows);
}

std::string read_report(const std::string& database, const std::string& id) {
  Store store(database, Store::Mode::MustExist);
  return dump(issue_draft(store, store.finding(id)));
}

}  // namespace
}  // namespace torchrift

PYBIND11_MODULE(_core, module) {
  using Unlocked = pybind11::call_guard<pybind11::gil_scoped_release>;
  const auto& error = pybind11::register_exception<torchrift::UserError>(module, "Error");
  error.attr("__doc__") = "Bad usage, or an unusable file or target. The message names the cause.";
  pybind11::register_exception<SQLite::Exception>(module, "DatabaseError", error);
  module.attr("version") = TORCHRIFT_VERSION;
  module.def("compare", torchrift::compare, Unlocked());
  module.def("check_flow", torchrift::check_flow, Unlocked());
  module.def("findings", torchrift::read_findings, Unlocked());
  module.def("report", torchrift::read_report, Unlocked());
}
