#include "subjects/script/runnable.h"

#include <algorithm>
#include <set>

#include "support/pattern.h"

namespace torchrift::scripts {
namespace {

/// The instruments make operators this much slower, at most.
constexpr int64_t kInstrumentSlowdown = 5;

}  // namespace

ScriptRunnable::ScriptRunnable(ScriptWorker& worker, std::string script, RunSettings settings)
    : worker_(worker), script_(std::move(script)), settings_(std::move(settings)) {
  begin_trial();
}

void ScriptRunnable::begin_trial() {
  trial_.emplace(*this, settings_.scrutiny, Variation{.focus = settings_.focus});
}

void ScriptRunnable::focus_on(Focus focus) {
  settings_.focus = std::move(focus);
  begin_trial();
}

std::vector<Submodule> ScriptRunnable::layers(const Route& /*route*/, int calls) {
  return run_script({.stage = kEager,
                     .purpose = {.variation = {.focus = {.calls = calls}}},
                     .instrument = "layers"})
      ->layers;
}

std::shared_ptr<const ScriptRun> ScriptRunnable::run_script(ScriptRequest request) {
  std::shared_ptr<const ScriptRun>& run = runs_[request];
  if (run) return run;
  const bool is_instrumented = request.purpose.side >= Request::Side::Float64;
  request.seed = settings_.seed;
  request.has_stock_toolchain = settings_.has_stock_toolchain;
  request.seconds = settings_.seconds > 0 ? settings_.seconds : worker_.settings().seconds;
  request.seconds *= is_instrumented ? kInstrumentSlowdown : 1;
  return run = std::make_shared<ScriptRun>(worker_.run(script_, request));
}

/// The eager run may end before it has met all that the script compiles.
std::string ScriptRunnable::last_real_stage(const std::string& stage) {
  if (stage == kAsWritten) return stage;
  const std::vector<const Route*> used = stages();
  return !used.empty() && used.back()->name == stage ? kAsWritten : stage;
}

const ScriptRun& ScriptRunnable::eager(const Variation& variation) {
  return *run_script(
      {.stage = kEager, .purpose = {Request::Side::Reference, variation.in_eager()}});
}

const ScriptRun& ScriptRunnable::up_to(const std::string& stage, Variation variation) {
  variation.answers_as_compiled = false;
  return *run_script(
      {.stage = last_real_stage(stage), .purpose = {Request::Side::Route, variation}});
}

std::vector<const Route*> ScriptRunnable::stages() {
  std::set<std::string> used;
  for (std::string stage : eager().stages) {
    while (!stage.empty() && used.insert(stage).second)
      stage = stage_named(stage).in_scripts.lowers_to;
  }
  std::vector<const Route*> in_order = script_stages();
  std::erase_if(in_order, [&](const Route* route) { return !used.contains(route->name); });
  return in_order;
}

void ScriptRunnable::forget(const std::string& stage) {
  std::erase_if(runs_, [real = last_real_stage(stage)](const auto& entry) {
    return entry.first.stage == real;
  });
  begin_trial();
}

Terms ScriptRunnable::terms(const Route& route) {
  Terms terms = terms_for_users_code(route);
  for (const Route* stage : stages()) {
    const Terms others = terms_for_users_code(*stage);
    terms.needs_a_graph &= others.needs_a_graph;
    terms.demands.insert(others.demands.begin(), others.demands.end());
  }
  return terms;
}

Terms ScriptRunnable::terms_of(const Route& route, const RunStep& step) {
  return terms_for_users_code(step.stage.empty() ? route : stage_named(step.stage));
}

RunPtr ScriptRunnable::run(const Route& route, const Request& request) {
  ScriptRequest wanted{.stage = kEager, .purpose = request};
  if (request.side == Request::Side::Route) {
    wanted.stage = last_real_stage(route.name);
    wanted.purpose.variation.answers_as_compiled = false;
  } else {
    wanted.purpose.variation = request.variation.in_eager();
  }
  const std::string& label = settings_.only_label;
  if (label.empty() && request.steps != SIZE_MAX)
    wanted.last_step = static_cast<int>(request.steps) - 1;
  RunPtr whole = run_script(wanted);
  if (label.empty()) return whole;
  auto part = std::make_shared<Run>(Run{.ending = {.compiled_graphs = 1}});
  std::ranges::copy_if(whole->steps, std::back_inserter(part->steps),
                       [&](const RunStep& step) { return step.label == label; });
  return part;
}

std::vector<const Route*> ScriptRunnable::stages_below(const Route& route) {
  std::vector<const Route*> below = stages();
  below.erase(std::ranges::find(below, &route), below.end());
  return below;
}

/// Nothing is compiled on Pyro's stage.
Verdict ScriptRunnable::restated(const Route& route, Verdict failure, size_t /*step*/) {
  static const Pattern kSides(" in eager and (.*) compiled$");
  std::string& detail = failure.evidence.detail;
  if (route.name == "pyro")
    detail = kSides.replace_all(detail, " by exact summation and $1 in Pyro");
  return failure;
}

}  // namespace torchrift::scripts
