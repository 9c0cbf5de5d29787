#include "subjects/flow/subject.h"

#include <fmt/format.h>

#include <algorithm>

#include "generators/flow/flows.h"
#include "program/flow/text.h"
#include "reducer/flow/reduce.h"
#include "routes/kernel.h"
#include "subjects/flow/essentials.h"
#include "subjects/flow/examination.h"

namespace torchrift::flow {
namespace {

constexpr std::string_view kSampleFlow = R"(family flow
base is=Normal shape=2 draws=3
layer is=affine spread=1 learned
layer is=exp
module use=log_prob scenario=backward
)";

/// Flows may use Pyro, whose import would cost each fork a second.
constexpr std::string_view kPyroIfPresent = R"(
try:
    import pyro
except ImportError:
    pass
)";

SubjectPtr subject_if(std::optional<Flow> flow) {
  return flow ? subject_of(std::move(*flow)) : nullptr;
}

/// Whether it is well conditioned by its make-up alone, as a script without probes needs.
bool is_gentle(const Flow& flow) {
  const std::vector<const Layer*> layers = all_layers(flow);
  return std::ranges::count_if(layers, [](const Layer* layer) { return layer->parts.empty(); }) <=
             3 &&
         std::ranges::count_if(layers,
                               [](const Layer* layer) { return layer->transform->is_steep; }) <= 1;
}

class FlowSubject : public Subject {
 public:
  explicit FlowSubject(Flow flow) : flow_(std::move(flow)) {}

  [[nodiscard]] std::string family() const override { return "flow"; }
  [[nodiscard]] std::string text() const override { return to_text(flow_); }
  [[nodiscard]] std::string needs() const override { return uses_pyro(flow_) ? "pyro" : ""; }

  [[nodiscard]] std::set<std::string> options() const override { return flow_.options; }

  /// Under Dynamo a transform's own lines never run.
  [[nodiscard]] std::vector<std::string> features() const override {
    std::vector<std::string> features;
    for (const Layer* layer : all_layers(flow_)) {
      features.push_back(fmt::format("flow {} {} {}", layer->transform->name, layer->is_inverted,
                                     flow_.use == Use::LogProb));
    }
    for (const Dress* dress : flow_.dresses)
      features.push_back(fmt::format("flow {}", dress->name));
    return features;
  }

  [[nodiscard]] SubjectPtr mutated(Rng& rng) const override {
    return subject_if(mutate(flow_, rng));
  }

  [[nodiscard]] SubjectPtr crossed(const Subject& other, Rng& rng) const override {
    const auto* second = dynamic_cast<const FlowSubject*>(&other);
    return second == nullptr ? nullptr : subject_if(cross(flow_, second->flow_, rng));
  }

  [[nodiscard]] bool takes(const Route& route) const override {
    return (route.runs_programs() && !route.is_optional && replaced_operator(route).empty()) ||
           route.family == family();
  }

  /// Tracing a flow takes some fifty times as long as checking all its laws.
  [[nodiscard]] int64_t period_factor(const Route& route) const override {
    return route.runs_programs() ? 30 : 1;
  }

  [[nodiscard]] std::unique_ptr<Examination> examination(Worker& worker) const override {
    return std::make_unique<FlowExamination>(worker, flow_);
  }

  [[nodiscard]] std::string warm_up_module(const Route& route) const override {
    if (route.generates_code) return "";
    if (!route.runs_programs())
      return worker_module(plain_run(flow_)) + std::string(kPyroIfPresent);
    const Passage passage(flow_, route);
    return worker_module(passage.flow, passage.compilation) + std::string(kPyroIfPresent);
  }

  [[nodiscard]] reducer::Reduction<SubjectPtr> reduce(
      const reducer::Goal<SubjectPtr>& goal) const override {
    return reduce_as<FlowSubject>(flow_, flow::reduce, goal);
  }

  [[nodiscard]] Essentials essentials() const override { return essentials_of(flow_); }

  [[nodiscard]] SubjectPtr without(const Essentials& essentials) const override {
    return subject_if(without_essentials(flow_, essentials));
  }

  [[nodiscard]] std::string reproducer(const Route& route, const Verdict& verdict) const override {
    return route.runs_programs()
               ? flow::reproducer(Passage(flow_, route), verdict)
               : flow::reproducer(laws_for(flow_, route.name).at(verdict.evidence.step), verdict);
  }

  [[nodiscard]] std::optional<std::string> self_checking_script(const Route& route) const override {
    if (!is_gentle(flow_)) return std::nullopt;
    if (route.runs_programs()) {
      // A script cannot tell a fault from a route that draws other numbers.
      if (flow_.use != Use::LogProb) return std::nullopt;
      return flow::self_checking_script(Passage(flow_, route));
    }
    const std::vector<Law> laws = laws_for(flow_, route.name);
    return laws.empty() ? std::nullopt : std::optional(flow::self_checking_script(laws));
  }

 private:
  Flow flow_;
};

}  // namespace

Family family() {
  return {.name = "flow",
          .generate = [](Rng& rng) { return subject_of(generate(rng)); },
          .parse = [](std::string_view text) { return subject_of(parse_flow(text)); },
          .sample = [] { return subject_of(parse_flow(kSampleFlow)); },
          .time_share = 0.8};
}

SubjectPtr subject_of(Flow flow) { return std::make_shared<FlowSubject>(std::move(flow)); }

}  // namespace torchrift::flow
