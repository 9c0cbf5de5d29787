#include "subjects/pyro/essentials.h"

#include <algorithm>
#include <functional>
#include <utility>
#include <variant>

#include "program/pyro/edit.h"
#include "program/pyro/forms.h"
#include "program/pyro/rules.h"

namespace torchrift::pyro {
namespace {

struct Part {
  /// A construct's name, which is stored and part of findings' ids, or a trait.
  std::variant<std::string, Trait> what;
  /// A model has the part when this changes it.
  std::function<Model(Model)> remove;
};

template <class Edit>
auto on_sites(Edit edit) {
  return [edit](Model model) {
    std::ranges::for_each(model.sites, edit);
    return model;
  };
}

template <class Edit>
auto on_scopes(Edit edit) {
  return [edit](Model model) {
    std::ranges::for_each(model.scopes, edit);
    return model;
  };
}

auto dropping(Scope::Kind kind) {
  return [kind](Model model) {
    while (true) {
      const auto found = std::ranges::find(model.scopes, kind, &Scope::kind);
      if (found == model.scopes.end()) return model;
      model = without_scope(model, static_cast<int>(found - model.scopes.begin()));
    }
  };
}

auto replacing(std::vector<Inference> old, Inference simpler) {
  return [old = std::move(old), simpler](Model model) {
    for (int site = 0; site < model.site_count(); ++site) {
      if (std::ranges::count(old, model.sites[site].inference) > 0)
        model = with_inference(model, site, simpler);
    }
    return model;
  };
}

/// Keeps the number of indices, since all of a plate might be too many for brute force.
Model without_subsamples(Model model) {
  for (int plate = 0; plate < model.scope_count(); ++plate) {
    const int size = static_cast<int>(std::exchange(model.scopes[plate].subsample, {}).size());
    if (size > 0) model = with_axis_size(model, plate, size);
  }
  return model;
}

bool is_under_markov(const Model& model, const Site& site) {
  return std::ranges::any_of(site.scopes, [&](int scope) { return model.scopes[scope].is_markov; });
}

Model without_enumeration_outside_markov(Model model) {
  if (std::ranges::none_of(model.scopes, &Scope::is_markov)) return model;
  for (int site = 0; site < model.site_count(); ++site) {
    if (model.sites[site].is_enumerated() && !is_under_markov(model, model.sites[site]))
      model = with_inference(model, site, Inference::Drawn);
  }
  return model;
}

Model without_shared_chains(Model model) {
  const auto is_summed_under_markov = [&](const Site& site) {
    return site.is_summed() && is_under_markov(model, site);
  };
  if (std::ranges::none_of(model.sites, is_summed_under_markov)) return model;
  for (int site = 0; site < model.site_count(); ++site) {
    if (model.sites[site].is_guide_enumerated() && is_under_markov(model, model.sites[site]))
      model = with_inference(model, site, Inference::Drawn);
  }
  return model;
}

Part law_part(Law law) {
  return {std::string(kLawNames.at(static_cast<size_t>(law))), on_sites([law](Site& site) {
            if (site.law != law) return;
            site.law = site.is_discrete() ? Law::Categorical : Law::Normal;
            if (!site.is_discrete()) site.size = 2;
          })};
}

/// The rarest first.
const std::vector<Part>& parts() {
  static const std::vector<Part> kParts{
      {Trait::SequentialModelEnumeration,
       replacing({Inference::SummedInSequence}, Inference::Summed)},
      {Trait::OneValueSite, on_sites([](Site& site) { site.size = std::max(site.size, 2); })},
      {"expand", on_sites([](Site& site) { site.expands = false; })},
      law_part(Law::Binomial),
      law_part(Law::OneHot),
      law_part(Law::Dirichlet),
      law_part(Law::Bernoulli),
      {"Vindex", on_sites([](Site& site) { site.uses_vindex = false; })},
      {"mask", dropping(Scope::Kind::Mask)},
      {"scale", dropping(Scope::Kind::Scale)},
      {"subsample", without_subsamples},
      {"keep", on_scopes([](Scope& scope) { scope.keep = false; })},
      {Trait::EnumerationOutsideMarkov, without_enumeration_outside_markov},
      {Trait::SharedChain, without_shared_chains},
      {"markov", without_markov},
      {Trait::SequentialEnumeration, replacing({Inference::Sequential}, Inference::Parallel)},
      {"plate", dropping(Scope::Kind::Plate)},
      // Not by side: a fault that shows on both would be two findings.
      {Trait::Enumeration, replacing({Inference::Parallel, Inference::Sequential, Inference::Summed,
                                      Inference::SummedInSequence},
                                     Inference::Drawn)},
  };
  return kParts;
}

bool is_among(const Part& part, const Essentials& essentials) {
  if (const auto* trait = std::get_if<Trait>(&part.what)) return essentials.has(*trait);
  return std::ranges::count(essentials.operators, std::get<std::string>(part.what)) > 0;
}

}  // namespace

std::vector<std::string> constructs() {
  std::vector<std::string> names;
  for (const Part& part : parts()) {
    if (const auto* name = std::get_if<std::string>(&part.what)) names.push_back(*name);
  }
  return names;
}

Essentials essentials_of(const Model& model) {
  Essentials essentials;
  for (const Part& part : parts()) {
    if (part.remove(model) == model) continue;
    if (const auto* trait = std::get_if<Trait>(&part.what)) {
      essentials.traits.push_back(*trait);
    } else {
      essentials.operators.push_back(std::get<std::string>(part.what));
    }
  }
  std::ranges::sort(essentials.operators);
  std::ranges::sort(essentials.traits);
  return essentials;
}

std::optional<Model> without_essentials(const Model& model, const Essentials& essentials) {
  for (const Part& part : parts()) {
    if (!is_among(part, essentials)) continue;
    Model rest = tidied(part.remove(model));
    if (is_valid(rest)) return rest;
  }
  return std::nullopt;
}

}  // namespace torchrift::pyro
