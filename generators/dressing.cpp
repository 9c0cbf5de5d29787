#include "generators/dressing.h"

#include <algorithm>

#include "executors/builtin/run.h"
#include "program/fitting.h"
#include "program/layout.h"
#include "program/operator.h"

namespace torchrift::generators {
namespace {

/// Keeps an edit unless something comes off for it.
bool keep_if_it_fits(Program& program, Program edited) {
  const std::vector<const Dress*> wanted = dresses_of(edited);
  fit_dresses(edited);
  if (dresses_of(edited) != wanted) return false;
  program = std::move(edited);
  return true;
}

std::vector<size_t> regions_where(const Program& program, const DressFilter& filter) {
  std::vector<size_t> regions;
  for (size_t region = 0; region < program.regions.size(); ++region) {
    if (filter(dress_of(program, region))) regions.push_back(region);
  }
  return regions;
}

}  // namespace

const Dress* draw_dress(Rng& rng, const DressFilter& filter) {
  std::vector<std::pair<const Dress*, double>> choices;
  for (const Dress& dress : dresses()) {
    if (dress.weight > 0 && filter(dress)) choices.emplace_back(&dress, dress.weight);
  }
  return choices.empty() ? nullptr : rng.weighted(choices);
}

void add_region(Program& program, Rng& rng, const DressFilter& filter) {
  const Dress* dress = draw_dress(rng, filter);
  if (dress == nullptr) return;
  const size_t parent = rng.pick(regions_where(program, [](const Dress& outer) {
    return outer.slot == Slot::Block || outer.is_callable();
  }));
  const std::vector<Piece> all = pieces_of(program, parent);
  const size_t pieces = all.size();
  size_t first = rng.below(pieces);
  // Few statements fit every dress of their slot, so one that does is not left to chance.
  for (size_t i = 0; i < pieces && dress->slot == Slot::Statement; ++i) {
    if (all[i].statement != nullptr && !all[i].statement->op->derivative.empty()) first = i;
  }
  Program edited = program;
  wrap(edited, parent, first,
       dress->slot == Slot::Statement ? 1
                                      : 1 + rng.below(dress->is_transform || dress->writes_arguments
                                                          ? std::min<size_t>(pieces - first, 3)
                                                          : pieces - first),
       *dress);
  if (dress->meaning == Meaning::None || builtin::validated(edited))
    keep_if_it_fits(program, std::move(edited));
}

void add_trim(Program& program, Rng& rng, const DressFilter& filter) {
  const Dress* trim = draw_dress(rng, filter);
  if (trim == nullptr) return;
  std::vector<size_t> modules = regions_where(program, [&](const Dress& dress) {
    return trim->slot == Slot::Wrapper ? dress.is_holder() : dress.slot == Slot::Module;
  });
  if (trim->slot == Slot::Wrapper) std::erase(modules, 0);
  if (modules.empty()) return;
  Program edited = program;
  edited.regions[rng.pick(modules)].trims.emplace_back(trim->name);
  keep_if_it_fits(program, std::move(edited));
}

void add_state(Program& program, Rng& rng, const DressFilter& filter) {
  if (program.inputs.empty()) return;
  Program edited = program;
  // State that the program assigns to shows most of what an access can get wrong.
  std::vector<std::pair<size_t, double>> choices;
  choices.reserve(program.inputs.size());
  for (const Input& other : program.inputs)
    choices.emplace_back(choices.size(),
                         is_assigned(program, other.id) ? 6 : (other.is_state() ? 2 : 1));
  Input& input = edited.inputs[rng.weighted(choices)];
  const bool is_last_argument = program.parameters() == std::vector{input.id};
  if (is_last_argument || input.access == "training" ||
      dress_of(program, input.home).slot == Slot::Layer)
    return;
  const Dress* access = draw_dress(rng, [&](const Dress& dress) {
    return dress.slot == Slot::Access && filter(dress) && can_hold(program, input, dress);
  });
  const std::vector<size_t> modules =
      regions_where(program, [](const Dress& dress) { return dress.slot == Slot::Module; });
  if (access == nullptr || (modules.empty() && !access->is_global)) return;
  input.access = access->name;
  input.home = access->is_global ? 0 : rng.pick(modules);
  keep_if_it_fits(program, std::move(edited));
}

void dress_statement(Program& program, size_t position, const Dress& dress) {
  Program edited = program;
  const Statement& statement = edited.body.at(position);
  const Slot around = dress_of(program, statement.region).slot;
  if (around == Slot::Layer || around == Slot::Statement) return;
  const std::vector<Piece> pieces = pieces_of(edited, statement.region);
  const size_t region =
      wrap(edited, statement.region,
           std::ranges::find(pieces, &statement, &Piece::statement) - pieces.begin(), 1, dress);
  for (const LayerArgument& argument :
       dress.slot == Slot::Layer ? layer_arguments(statement) : std::vector<LayerArgument>{}) {
    for (Input& input : edited.inputs) {
      if (argument.value == nullptr || argument.access().empty() || *argument.value != input.id)
        continue;
      input.access = argument.access();
      input.home = region;
    }
  }
  keep_if_it_fits(program, std::move(edited));
}

void remove_a_dress(Program& program, Rng& rng) {
  const Dress* chosen = rng.pick(dresses_of(program));
  Program edited = program;
  take_off(edited, [&](const Dress& dress) { return &dress == chosen; });
  if (std::optional<Program> valid = builtin::validated(std::move(edited)))
    program = std::move(*valid);
}

}  // namespace torchrift::generators
