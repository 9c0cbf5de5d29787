#include "subjects/network/examination.h"

#include <algorithm>

#include "oracles/scrub.h"
#include "routes/capabilities.h"
#include "support/text.h"
#include "trial/guilty_layer.h"

namespace torchrift::network {
namespace {

/// What a model costs, against a program of a few operators.
constexpr double kDearness = 15;

const Route& plainest_route() { return route_named("dynamo"); }

}  // namespace

NetworkExamination::NetworkExamination(Worker& worker, Network network)
    : Examination(worker), owner_(worker), network_(std::move(network)) {}

ScriptWorker& NetworkExamination::script_worker() {
  return owner_.scripts(std::filesystem::path(network_.source.file).parent_path());
}

scripts::ScriptRunnable& NetworkExamination::script_for(const Route& route) {
  std::unique_ptr<scripts::ScriptRunnable>& known = scripts_[route.name];
  if (!known) {
    known = std::make_unique<scripts::ScriptRunnable>(
        script_worker(), Passage(network_, route).script(),
        scripts::RunSettings{.has_stock_toolchain = network_.options.contains("stock_toolchain")});
  }
  return *known;
}

const Observation& NetworkExamination::eager() {
  return script_for(plainest_route()).eager().ending;
}

std::string NetworkExamination::eager_module() const {
  return script(network_, harness_of(network_, false), {});
}

std::string NetworkExamination::eager_reproducer(const Verdict& /*verdict*/) const {
  return eager_module();
}

ScriptResult NetworkExamination::run_reproducer(const std::string& script, bool /*is_fragile*/) {
  if (!network_.is_users()) return owner_.run_script(script);
  CommandResult result = script_worker().run_plainly(script);
  return {result.status, std::move(result.output)};
}

std::vector<Submodule> NetworkExamination::guilty_layers(const Route& route) {
  if (route.name == kEagerStage) return {};
  const Judgement& whole = trial().examine(route);
  // Each try would take the whole limit.
  const Kind kind = whole.verdict.symptom.kind;
  if (!whole.verdict.failed() || kind == Kind::Hang || kind == Kind::Memory) return {};
  return find_guilty_layer(*this, route, whole).value_or(GuiltyLayer{}).layers;
}

std::optional<Verdict> NetworkExamination::declined_by(const Route& route) {
  if (auto unmet = unmet_need(target(), route, route.terms(network_.options))) return unmet;
  if (eager().outcome != Outcome::Returned)
    return Verdict::not_tried("eager rejects it: " + shorten(scrub(eager().failure.message), 60));
  if (!script_for(route).eager().returned()) return Verdict::not_tried("eager rejects its trace");
  return std::nullopt;
}

Terms NetworkExamination::terms(const Route& route) {
  Terms terms = terms_for_users_code(route);
  terms.demands.merge(route.terms(network_.options).demands);
  return terms;
}

RunPtr NetworkExamination::run(const Route& route, const Request& request) {
  if (request.side == Request::Side::Route) {
    charge(kDearness * route.nominal_seconds);
    script_worker().keep_warm(stage_of(route)->name);
  }
  return script_for(route).run(*stage_of(route), request);
}

std::vector<Submodule> NetworkExamination::layers(const Route& route, int calls) {
  return script_for(route).layers(route, calls);
}

Verdict NetworkExamination::restated(const Route& route, Verdict failure, size_t step) {
  // A tracer that runs the Python once takes few whole models, and says so in any words.
  if (terms(route).records_one_run && failure.symptom.kind == Kind::Exception)
    return Verdict::not_tried("the tracer cannot follow this model");
  const std::vector<RunStep>& steps = script_for(route).eager().steps;
  if (step >= steps.size()) return failure;
  failure.evidence.step = static_cast<size_t>(
      std::count_if(steps.begin(), steps.begin() + static_cast<ptrdiff_t>(step),
                    [&](const RunStep& earlier) { return earlier.label == steps[step].label; }));
  return network_.is_half() ? unless_rounding_is_open(target(), route, std::move(failure))
                            : failure;
}

}  // namespace torchrift::network
