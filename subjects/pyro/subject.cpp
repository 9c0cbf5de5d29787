#include "subjects/pyro/subject.h"

#include <fmt/format.h>

#include <algorithm>

#include "generators/pyro/models.h"
#include "program/pyro/text.h"
#include "reducer/pyro/reduce.h"
#include "subjects/pyro/essentials.h"
#include "subjects/pyro/examination.h"
#include "subjects/pyro/scripts.h"

namespace torchrift::pyro {
namespace {

/// A hidden Markov model for each of two rows, under one global switch.
constexpr std::string_view kSampleModel = R"(family pyro
plate size=2
chain size=2 markov
site law=Categorical is=parallel seed=1 learned
site law=Normal is=drawn seed=2 learned
site law=Categorical is=summed in=0,1 seed=3 learned
  parent site=2 chain=1 lag=1
site law=Normal is=observed in=0,1 seed=4 learned varies
  parent site=1
  parent site=2
)";

SubjectPtr subject_if(std::optional<Model> model) {
  return model ? subject_of(std::move(*model)) : nullptr;
}

/// Which sort of site it is, in which sorts of scope.
std::string setting_of(const Model& model, const Site& site) {
  std::string text = fmt::format("pyro {}", static_cast<int>(site.inference));
  if (site.scopes.empty()) return text;
  const Scope& scope = model.scopes[site.scopes.back()];
  return fmt::format("{} {}{}{}", text, static_cast<int>(scope.kind),
                     scope.is_sequential || scope.is_markov, scope.subsample.empty());
}

class ModelSubject : public Subject {
 public:
  explicit ModelSubject(Model model) : model_(std::move(model)) {}

  [[nodiscard]] std::string family() const override { return "pyro"; }
  [[nodiscard]] std::string text() const override { return to_text(model_); }

  /// The same lines of Pyro contract any graph, so the sorts of edge count too.
  [[nodiscard]] std::vector<std::string> features() const override {
    std::vector<std::string> features;
    for (const Site& site : model_.sites) {
      features.push_back(setting_of(model_, site));
      for (const Parent& parent : site.parents) {
        features.push_back(fmt::format("{} reads {} {}", setting_of(model_, site),
                                       static_cast<int>(model_.sites[parent.site].inference),
                                       parent.lag));
      }
    }
    return features;
  }

  [[nodiscard]] SubjectPtr mutated(Rng& rng) const override {
    return subject_if(mutate(model_, rng));
  }

  [[nodiscard]] SubjectPtr crossed(const Subject& other, Rng& rng) const override {
    const auto* second = dynamic_cast<const ModelSubject*>(&other);
    return second == nullptr ? nullptr : subject_if(cross(model_, second->model_, rng));
  }

  [[nodiscard]] bool takes(const Route& route) const override { return route.family == family(); }

  [[nodiscard]] std::unique_ptr<Examination> examination(Worker& worker) const override {
    return std::make_unique<ModelExamination>(worker, model_);
  }

  [[nodiscard]] std::string warm_up_module(const Route& route) const override {
    const std::optional<Query> query = query_for(model_, route.name);
    return query && !is_form_route(route.name) ? worker_module(*query) : "";
  }

  [[nodiscard]] std::optional<Pairing> restated(const Route& route) const override {
    const std::optional<Query> query = query_for(model_, route.name);
    if (!query || query->model == model_) return std::nullopt;
    return Pairing{subject_of(query->model),
                   is_form_route(route.name) ? &route_named("elbo-grad") : &route};
  }

  [[nodiscard]] reducer::Reduction<SubjectPtr> reduce(
      const reducer::Goal<SubjectPtr>& goal) const override {
    return reduce_as<ModelSubject>(model_, pyro::reduce, goal);
  }

  [[nodiscard]] Essentials essentials() const override { return essentials_of(model_); }

  [[nodiscard]] SubjectPtr without(const Essentials& essentials) const override {
    return subject_if(without_essentials(model_, essentials));
  }

  [[nodiscard]] std::string reproducer(const Route& route, const Verdict& verdict) const override {
    return pyro::reproducer(query_for(model_, route.name).value(), verdict);
  }

  [[nodiscard]] std::optional<std::string> self_checking_script(const Route& route) const override {
    const std::optional<Query> query = query_for(model_, route.name);
    // Most routes would end in Pyro's refusal.
    if (!query ||
        std::ranges::count(model_.sites, Inference::SummedInSequence, &Site::inference) > 0)
      return std::nullopt;
    return pyro::self_checking_script(*query);
  }

 private:
  Model model_;
};

}  // namespace

Family family() {
  return {.name = "pyro",
          .generate = [](Rng& rng) { return subject_of(generate(rng)); },
          .parse = [](std::string_view text) { return subject_of(parse_model(text)); },
          .sample = [] { return subject_of(parse_model(kSampleModel)); },
          .needs = "pyro",
          .time_share = 0.8};
}

SubjectPtr subject_of(Model model) { return std::make_shared<ModelSubject>(std::move(model)); }

}  // namespace torchrift::pyro
