#include "generators/pyro/models.h"

#include <algorithm>

#include "program/pyro/edit.h"
#include "program/pyro/rules.h"
#include "program/weights.h"

namespace torchrift::pyro {
namespace {

constexpr int kAttempts = 40;

/// The weights of one model. Each model leaves some choices out, so that the others meet often.
struct Policy {
  std::vector<std::pair<Inference, double>> inferences{
      {Inference::Observed, 3}, {Inference::Point, 1},    {Inference::Drawn, 1},
      {Inference::Summed, 3},   {Inference::Parallel, 3}, {Inference::Sequential, 2}};
  std::vector<std::pair<Scope::Kind, double>> scopes{{Scope::Kind::Plate, 4},
                                                     {Scope::Kind::Chain, 3},
                                                     {Scope::Kind::Mask, 1},
                                                     {Scope::Kind::Scale, 1}};
  std::vector<std::pair<Law, double>> discrete_laws{
      {Law::Categorical, 6}, {Law::Bernoulli, 2}, {Law::OneHot, 1}, {Law::Binomial, 1}};

  explicit Policy(Rng& rng) {
    // Pyro's ELBOs refuse it, so it leaves little else to check.
    if (rng.chance(weights::pyro::kSumsInSequence))
      inferences[3].first = Inference::SummedInSequence;
    const auto thin = [&](auto& choices) {
      for (auto& choice : choices)
        choice.second *= rng.chance(weights::pyro::kChoiceLeftOut) ? 0.01 : 1;
    };
    thin(inferences);
    thin(scopes);
    thin(discrete_laws);
  }
};

class Editor {
 public:
  Editor(Model model, Rng& rng) : model_(std::move(model)), rng_(rng), policy_(rng) {}

  [[nodiscard]] const Model& model() const { return model_; }

  bool keep_if_valid(Model edited) {
    edited = tidied(std::move(edited));
    if (edited == model_ || !is_valid(edited)) return false;
    model_ = std::move(edited);
    return true;
  }

  bool append_site() { return insert_site(model_.site_count()); }

  bool edit_at_random() {
    using Edit = bool (Editor::*)();
    return (this->*rng_.weighted<Edit>({{&Editor::insert_site_anywhere, 3},
                                        {&Editor::connect_any_site, 3},
                                        {&Editor::wrap_sites, 3},
                                        {&Editor::change_inference, 3},
                                        {&Editor::change_scope, 2},
                                        {&Editor::change_details, 2},
                                        {&Editor::move_site, 2},
                                        {&Editor::add_components, 1},
                                        {&Editor::remove_site, 1},
                                        {&Editor::remove_scope, 1}}))();
  }

  /// Puts a new scope around neighbouring sites.
  bool wrap_sites() {
    const int first = any_site();
    const std::vector<int>& path = model_.sites[first].scopes;
    const std::vector<int> outer(path.begin(), path.begin() + between(0, std::ssize(path)));
    Model edited = model_;
    edited.scopes.push_back(new_scope(edited, outer, rng_.weighted(policy_.scopes)));
    for (int site = first; site < edited.site_count(); ++site) {
      std::vector<int>& scopes = edited.sites[site].scopes;
      if (std::ranges::mismatch(outer, scopes).in1 != outer.end()) break;
      scopes.insert(scopes.begin() + std::ssize(outer), model_.scope_count());
      if (rng_.chance(weights::scopes::kEndsAfterSite)) break;
    }
    return keep_if_valid(std::move(edited));
  }

  /// Puts a plate of components first, and has a reader of a discrete site pick among them.
  bool add_components() {
    Model edited = model_;
    Site components{.law = rng_.pick({Law::Normal, Law::Dirichlet}),
                    .inference = Inference::Point,
                    .scopes = {model_.scope_count()}};
    draw_details(components);
    std::vector<Parent>& parents = edited.sites[any_site()].parents;
    if (parents.empty() || parents[0].lag > 0) return false;
    edited.scopes.push_back({.size = model_.sites[parents[0].site].size});
    parents[0] = {.site = model_.site_count(), .picked_by = parents[0].site};
    edited.sites.push_back(std::move(components));
    return keep_if_valid(with_site_moved(edited, model_.site_count(), 0));
  }

  /// Only now can a site read an earlier step of a later one.
  bool connect_any_site() { return connect(any_site(), rng_.pick({Side::Model, Side::Guide})); }

 private:
  int between(int64_t low, int64_t high) { return static_cast<int>(rng_.between(low, high)); }
  int any_site() { return between(0, model_.site_count() - 1); }

  Scope new_plate(const Model& model, const std::vector<int>& outer) {
    Scope plate{.size = rng_.pick({1, 2, 2, 2, 2, 3, 3, 4}),
                .is_sequential = rng_.chance(weights::scopes::kSequentialPlate)};
    const auto is_taken = [&](int dim) {
      return std::ranges::any_of(outer, [&](int scope) {
        return model.scopes[scope].is_plate() && model.scopes[scope].dim == dim;
      });
    };
    while (plate.dim < kDeepestDim &&
           (is_taken(plate.dim) || rng_.chance(weights::scopes::kPlateSkipsDim)))
      ++plate.dim;
    if (rng_.chance(weights::scopes::kSubsampled)) {
      for (const int64_t index : rng_.permutation(plate.size))
        plate.subsample.push_back(static_cast<int>(index));
      plate.subsample.resize(std::min(plate.size, rng_.pick({1, 2, 2})));
    }
    return plate;
  }

  Scope new_scope(const Model& model, const std::vector<int>& outer, Scope::Kind kind) {
    if (kind == Scope::Kind::Plate) return new_plate(model, outer);
    if (kind == Scope::Kind::Chain) {
      return {.kind = kind,
              .size = rng_.pick({1, 2, 2, 2, 3, 3, 3, 4, 5}),
              .is_markov = rng_.chance(weights::scopes::kMarkovChain),
              .history = rng_.pick({0, 1, 1, 1, 1, 2, 2}),
              .keep = rng_.chance(weights::scopes::kChainKeeps)};
    }
    Scope scope{.kind = kind};
    const std::vector<int> axes = model.scopes_of({.scopes = outer}, &Scope::is_axis);
    if (!axes.empty() && rng_.chance(weights::scopes::kWeightsAlongAxis))
      scope.axis = rng_.pick(axes);
    scope.weights.resize(scope.axis == kNone ? 1 : model.scopes[scope.axis].size);
    for (double& weight : scope.weights)
      weight = kind == Scope::Kind::Mask ? rng_.pick({0.0, 1.0}) : rng_.pick({0.5, 2.0, 3.0});
    return scope;
  }

  void draw_details(Site& site) {
    site.seed = between(1, 9999);
    site.is_learned = rng_.chance(weights::sites::kLearned);
    site.varies = rng_.chance(weights::sites::kVaries);
    site.uses_vindex = rng_.chance(weights::sites::kUsesVindex);
    site.expands = rng_.chance(weights::sites::kExpands);
  }

  Site new_site() {
    Site site{.law = rng_.weighted(policy_.discrete_laws),
              .inference = rng_.weighted(policy_.inferences)};
    if (site.inference == Inference::Point) {
      site.law = rng_.pick({Law::Normal, Law::Normal, Law::Dirichlet});
    } else if (site.inference == Inference::Drawn) {
      site.law = rng_.pick({Law::Normal, Law::Categorical});
    } else if (site.is_observed() && rng_.chance(weights::sites::kObservedNormal)) {
      site.law = Law::Normal;
    }
    if (site.law != Law::Normal && site.law != Law::Bernoulli)
      site.size = rng_.chance(weights::sites::kOneValue) ? 1 : rng_.pick({2, 2, 3});
    draw_details(site);
    return site;
  }

  bool insert_site(int position) {
    Model edited = model_;
    Site site = new_site();
    if (position > 0) site.scopes = model_.sites[position - 1].scopes;
    while (!site.scopes.empty() && rng_.chance(weights::scopes::kSiteLeavesOne))
      site.scopes.pop_back();
    while (rng_.chance(site.scopes.empty() ? weights::scopes::kSiteEntersFirst
                                           : weights::scopes::kSiteEntersAnother)) {
      if (!model_.scopes.empty() && rng_.chance(weights::scopes::kSiteReentersEarlier)) {
        site.scopes.push_back(between(0, model_.scope_count() - 1));
      } else {
        edited.scopes.push_back(new_scope(edited, site.scopes, rng_.weighted(policy_.scopes)));
        site.scopes.push_back(edited.scope_count() - 1);
      }
    }
    edited.sites.push_back(std::move(site));
    if (!keep_if_valid(with_site_moved(edited, model_.site_count(), position))) return false;
    for (const Side side : kSides) {
      for (int tries = between(1, 4); tries > 0; --tries) connect(position, side);
    }
    return true;
  }

  bool insert_site_anywhere() { return insert_site(between(0, model_.site_count())); }

  bool connect(int reader, Side side) {
    Model edited = model_;
    Parent parent{.site = between(0, reader - 1)};
    const std::vector<int> chains = model_.scopes_of(model_.sites[reader], &Scope::is_chain);
    if (!chains.empty() && rng_.chance(weights::sites::kParentInEarlierStep)) {
      parent = {.site = rng_.chance(weights::sites::kParentIsItself) ? reader : any_site(),
                .chain = rng_.pick(chains),
                .lag = rng_.pick({1, 1, 1, 2})};
    }
    std::vector<Parent>& parents = edited.sites[reader].parents_on(side);
    if (std::ranges::count(parents, parent) > 0) return false;
    parents.push_back(parent);
    return keep_if_valid(std::move(edited));
  }

  bool change_inference() {
    const int site = any_site();
    return keep_if_valid(with_inference(model_, site, rng_.weighted(policy_.inferences)));
  }

  bool change_scope() {
    if (model_.scopes.empty()) return false;
    const int id = between(0, model_.scope_count() - 1);
    const Scope& old = model_.scopes[id];
    const Scope fresh =
        new_scope(model_, old.axis == kNone ? std::vector<int>{} : std::vector{old.axis}, old.kind);
    Model edited = with_axis_size(model_, id, fresh.size);
    edited.scopes[id] = fresh;
    return keep_if_valid(std::move(edited));
  }

  bool change_details() {
    Model edited = model_;
    draw_details(edited.sites[any_site()]);
    edited.states_nesting = rng_.chance(weights::pyro::kStatesNesting);
    return keep_if_valid(std::move(edited));
  }

  bool move_site() {
    const int from = any_site();
    return keep_if_valid(with_site_moved(model_, from, any_site()));
  }

  bool remove_site() { return keep_if_valid(without_site(model_, any_site())); }

  bool remove_scope() {
    return !model_.scopes.empty() &&
           keep_if_valid(without_scope(model_, between(0, model_.scope_count() - 1)));
  }

  Model model_;
  Rng& rng_;
  Policy policy_;
};

/// The two models one after the other, unconnected.
Model concatenated(Model first, Model second) {
  const auto shift = [](int& index, int by) { index += index == kNone ? 0 : by; };
  for (Scope& scope : second.scopes) shift(scope.axis, first.scope_count());
  for (Site& site : second.sites) {
    for (int& scope : site.scopes) shift(scope, first.scope_count());
    for (const Side side : kSides) {
      for (Parent& parent : site.parents_on(side)) {
        shift(parent.site, first.site_count());
        shift(parent.picked_by, first.site_count());
        shift(parent.chain, first.scope_count());
      }
    }
  }
  std::ranges::move(second.scopes, std::back_inserter(first.scopes));
  std::ranges::move(second.sites, std::back_inserter(first.sites));
  return first;
}

}  // namespace

Model generate(Rng& rng) {
  Editor editor({.states_nesting = rng.chance(weights::pyro::kStatesNesting),
                 .conditions = rng.chance(weights::pyro::kConditions)},
                rng);
  const int64_t sites = rng.between(2, 6);
  for (int tries = 0; editor.model().site_count() < (tries < kAttempts ? sites : 1); ++tries)
    editor.append_site();
  for (int64_t i = rng.between(0, 2); i > 0; --i) editor.wrap_sites();
  for (int64_t i = rng.between(0, 6); i > 0; --i) editor.connect_any_site();
  if (rng.chance(weights::pyro::kMixtureComponents)) editor.add_components();
  return editor.model();
}

std::optional<Model> mutate(const Model& model, Rng& rng) {
  Editor editor(model, rng);
  int64_t wanted = rng.between(1, 3);
  for (int tries = 0; tries < kAttempts && wanted > 0; ++tries)
    wanted -= editor.edit_at_random() ? 1 : 0;
  return editor.model() == model ? std::nullopt : std::optional(editor.model());
}

std::optional<Model> cross(const Model& first, const Model& second, Rng& rng) {
  Editor editor(first, rng);
  Model both = concatenated(first, second);
  while (!is_valid(both) && both.site_count() > 2)
    both = without_site(both, static_cast<int>(rng.below(both.sites.size())));
  if (!editor.keep_if_valid(both)) return std::nullopt;
  for (int i = 0; i < 4; ++i) editor.connect_any_site();
  return editor.model();
}

}  // namespace torchrift::pyro
