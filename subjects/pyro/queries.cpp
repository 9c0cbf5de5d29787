#include "subjects/pyro/queries.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "executors/exact/enumerate.h"
#include "program/pyro/forms.h"
#include "program/pyro/ground.h"
#include "program/pyro/python.h"
#include "program/pyro/rules.h"
#include "support/text.h"

namespace torchrift::pyro {
namespace {

using Lines = std::vector<std::string>;

/// Tracing takes ten times as long as running.
constexpr double kMostJitTraces = 4;
/// Two log joints that are closer than this are a tie.
constexpr double kTie = 1e-6;

std::string construct(const Model& model, std::string_view elbo, Lines options = {},
                      int extra_plates = 0) {
  if (model.states_nesting)
    options.push_back(fmt::format("max_plate_nesting={}", model.plate_nesting() + extra_plates));
  return fmt::format("{}({})", elbo, join(options, ", "));
}

Query loss_and_gradients(const Model& model, Lines lines, const std::string& loss = "loss") {
  const exact::Elbo elbo = exact::elbo(model);
  Query query{model, std::move(lines), {{loss, Role::Output, {elbo.loss}}}};
  for (const auto& [name, gradient] : elbo.gradients)
    query.answers.push_back(
        {fmt::format("pyro.param(\"{}\").grad", name), Role::Gradient, gradient});
  return query;
}

Query step_of(const Model& model, const std::string& elbo) {
  return loss_and_gradients(model, {fmt::format("loss = {}.loss_and_grads(model, guide)", elbo)});
}

/// Some algorithms cannot call `backward` on a constant.
std::optional<Query> if_differentiable(Query query) {
  const bool has_gradient = std::ranges::any_of(query.answers, [](const Answer& answer) {
    return answer.role == Role::Gradient &&
           std::ranges::any_of(answer.values, [](double value) { return std::abs(value) > 1e-9; });
  });
  return has_gradient ? std::optional(std::move(query)) : std::nullopt;
}

std::optional<Query> plain_loss(const Model& model) {
  Query query = loss_and_gradients(
      model, {fmt::format("loss = {}.loss(model, guide)", construct(model, "TraceEnum_ELBO"))});
  query.answers.resize(1);
  return query;
}

std::optional<Query> enumerated_step(const Model& model) {
  return step_of(model, construct(model, "TraceEnum_ELBO"));
}

std::optional<Query> differentiable_loss(const Model& model) {
  return if_differentiable(
      loss_and_gradients(model,
                         {fmt::format("loss = {}.differentiable_loss(model, guide)",
                                      construct(model, "TraceEnum_ELBO")),
                          "loss.backward()"},
                         "loss.item()"));
}

std::optional<Query> jit_step(const Model& model) {
  if (trace_count(model) > kMostJitTraces) return std::nullopt;
  return if_differentiable(
      step_of(model, construct(model, "JitTraceEnum_ELBO", {"ignore_jit_warnings=True"})));
}

std::optional<Query> particles(const Model& model) {
  // `x[z]` would index the particles.
  const bool picks = std::ranges::any_of(model.sites, [](const Site& site) {
    return std::ranges::count(site.parents, kNone, &Parent::picked_by) < std::ssize(site.parents);
  });
  if (picks) return std::nullopt;
  return step_of(model, construct(model, "TraceEnum_ELBO",
                                  {"num_particles=2", "vectorize_particles=True"}, 1));
}

std::optional<Query> trace_step(const Model& model) {
  return step_of(model, construct(model, "Trace_ELBO"));
}

std::optional<Query> graph_step(const Model& model) {
  return step_of(model, construct(model, "TraceGraph_ELBO"));
}

/// By Pyro site that is summed out, its instances in the order of its flattened batch.
std::map<std::string, std::vector<int>> summed_batches(const Model& model,
                                                       const std::vector<Instance>& instances) {
  std::map<std::string, std::vector<int>> batches;
  for (int id = 0; id < std::ssize(instances); ++id) {
    const Instance& instance = instances[id];
    if (!model.sites[instance.site].is_summed()) continue;
    std::vector<int>& batch = batches[instance.name];
    batch.resize(std::max<size_t>(batch.size(), instance.offset + 1));
    batch[instance.offset] = id;
  }
  return batches;
}

std::optional<Query> marginals(const Model& model) {
  if (std::ranges::none_of(model.sites, &Site::is_summed)) return std::nullopt;
  const std::vector<Instance> instances = ground(model);
  const exact::Posterior posterior = exact::posterior(model);
  Query query{model,
              {fmt::format("marginals = {}.compute_marginals(model, guide)",
                           construct(model, "TraceEnum_ELBO"))}};
  for (const auto& [name, batch] : summed_batches(model, instances)) {
    const bool has_probs = model.sites[instances[batch[0]].site].has_vector_row();
    Answer answer{fmt::format("marginals[\"{}\"].{}", name, has_probs ? "probs" : "mean")};
    for (const int id : batch) {
      const std::vector<double>& chances = posterior.marginals[id];
      if (has_probs) {
        std::ranges::copy(chances, std::back_inserter(answer.values));
        continue;
      }
      double& mean = answer.values.emplace_back();
      for (int value = 0; value < std::ssize(chances); ++value) mean += value * chances[value];
    }
    query.answers.push_back(std::move(answer));
  }
  return query;
}

/// Empty for a tie, or when there is nothing to choose from.
std::optional<double> clear_winner(const std::vector<double>& scores) {
  const auto best = std::ranges::max_element(scores);
  const auto is_close = [&](double score) { return score > *best - kTie; };
  if (scores.size() == 1 || std::ranges::count_if(scores, is_close) > 1) return std::nullopt;
  return best - scores.begin();
}

std::optional<Query> most_likely(const Model& model) {
  if (std::ranges::none_of(model.sites, &Site::is_summed)) return std::nullopt;
  const std::vector<Instance> instances = ground(model);
  const exact::Posterior posterior = exact::posterior(model);
  Query query{model};
  if (std::ranges::any_of(model.sites, &Site::is_in_guide)) {
    query.lines.push_back(fmt::format("model = poutine.{}(model, poutine.trace(guide).get_trace())",
                                      model.conditions ? "condition" : "replay"));
  }
  query.lines.push_back(
      fmt::format("most_likely = infer_discrete(model, first_available_dim={}, temperature=0)",
                  -1 - model.plate_nesting()));
  query.lines.emplace_back("sites = poutine.trace(most_likely).get_trace().nodes");
  for (const auto& [name, batch] : summed_batches(model, instances)) {
    Answer answer{
        fmt::format(R"(sites["{}"]["value"]{}.double())", name,
                    model.sites[instances[batch[0]].site].law == Law::OneHot ? ".argmax(-1)" : "")};
    for (const int id : batch) {
      if (const auto winner = clear_winner(posterior.best[id])) answer.values.push_back(*winner);
    }
    if (answer.values.size() == batch.size()) query.answers.push_back(std::move(answer));
  }
  return query.answers.empty() ? std::nullopt : std::optional(std::move(query));
}

struct Plan {
  std::optional<Query> (*ask)(const Model&);
  /// Null for the model as it is.
  std::optional<Model> (*form)(const Model&) = nullptr;
};

const Plan& plan_for(const std::string& route) {
  static const std::map<std::string, Plan> kPlans{
      {"elbo", {plain_loss}},
      {"elbo-grad", {enumerated_step}},
      {"elbo-diff", {differentiable_loss}},
      {"elbo-jit", {jit_step}},
      {"particles", {particles}},
      {"enum-swap", {enumerated_step, with_enumeration_swapped}},
      {"plate-swap", {enumerated_step, with_plates_swapped}},
      {"markov-swap", {enumerated_step, with_markov_swapped}},
      {"reorder", {enumerated_step, with_blocks_reordered}},
      {"trace-elbo", {trace_step, without_enumeration}},
      {"graph-elbo", {graph_step, without_enumeration}},
      {"marginals", {marginals, without_guide_enumeration}},
      {"map", {most_likely, without_guide_enumeration}},
  };
  return kPlans.at(route);
}

}  // namespace

std::optional<Query> query_for(const Model& model, const std::string& route) {
  const Plan& plan = plan_for(route);
  const std::optional<Model> form = plan.form == nullptr ? model : plan.form(model);
  return form ? plan.ask(*form) : std::nullopt;
}

bool is_form_route(const std::string& route) {
  return plan_for(route).form != nullptr && plan_for(route).ask == enumerated_step;
}

}  // namespace torchrift::pyro
