#include "subjects/programs/essentials.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "executors/builtin/run.h"
#include "program/edit.h"
#include "program/fitting.h"
#include "program/layout.h"
#include "program/operator.h"
#include "reducer/stand_ins.h"
#include "subjects/essentials.h"
#include "subjects/programs/variants.h"
#include "support/text.h"

namespace torchrift {
namespace {

/// `div(rounding_mode)`: an optional argument often has a code path of its own.
std::string token_of(const Statement& statement) {
  std::vector<std::string> keywords;
  for (const Keyword& keyword : statement.keywords) {
    if (keyword.name != "dim") keywords.push_back(keyword.name);
  }
  return statement.op->name + (keywords.empty() ? "" : fmt::format("({})", join(keywords, ", ")));
}

Trait trait_of(Change::What change) {
  switch (change) {
    case Change::What::Strides:
      return Trait::Restride;
    case Change::What::DType:
      return Trait::Convert;
    case Change::What::Rebind:
      return Trait::Rebind;
    case Change::What::Optimize:
      return Trait::Optimize;
    case Change::What::Data:
      return Trait::Refill;
    case Change::What::Restart:
      return Trait::Restart;
    case Change::What::Load:
      break;
  }
  return Trait::Load;
}

std::vector<Trait> traits_of(const Program& program) {
  std::set<Trait> traits;
  for (const Statement& statement : program.body) {
    if (assigns(statement)) traits.insert(Trait::Assignment);
    if (statement.writes() && !assigns(statement))
      traits.insert(statement.op->category == Category::View ? Trait::MetadataWrite : Trait::Write);
    if (!statement.writes() && element_count(statement.type.shape) == 0)
      traits.insert(Trait::EmptyTensor);
  }
  if (has_aliased_parameters(program)) traits.insert(Trait::AliasedInputs);
  for (const ValueId parameter : program.parameters()) {
    if (program.find_input(parameter) == nullptr) traits.insert(Trait::ViewInput);
    if (program.type_of(parameter).is_number) traits.insert(Trait::NumberArgument);
    if (element_count(program.type_of(parameter).shape) == 0) traits.insert(Trait::EmptyTensor);
  }
  if (traits.contains(Trait::AliasedInputs)) traits.erase(Trait::ViewInput);
  for (const std::string& option : program.options) traits.insert(trait_of_option(option));
  if (program.has_step<Resize>()) traits.insert(Trait::DynamicShapes);
  for (const Dress* dress : dresses_of(program)) {
    if (dress->slot == Slot::Access) traits.insert(Trait::State);
    if (!dress->is_plain || dress->slot == Slot::Block) traits.insert(Trait::dress(dress->name));
  }
  for (const Step& step : program.scenario) {
    if (const auto* change = std::get_if<Change>(&step)) traits.insert(trait_of(change->what));
  }
  if (std::ranges::count(program.scenario, Step(Call{})) > 1) traits.insert(Trait::SecondCall);
  if (std::ranges::any_of(program.inputs, &Input::requires_grad)) traits.insert(Trait::Autograd);
  return {traits.begin(), traits.end()};
}

/// Makes the value an input with the same elements. What it was computed from stays observed, so
/// that another fault further up still shows.
void cut_out(Program& edited, const Program& program, const Statement& statement, bool is_in_body) {
  const std::optional<Input> recorded = builtin::recorded_input(program, statement.result);
  if (!recorded) return;
  const Input& input = *recorded;
  replace_by_input(edited, input);
  if (input.requires_grad) {
    // A leaf could not be written to.
    edited.inputs.back().id = edited.unused_id();
    edited.setup.insert(edited.setup.begin(), {.op = find_operator("clone"),
                                               .arguments = {edited.inputs.back().id},
                                               .result = input.id,
                                               .type = input.type});
  }
  for (const ValueId operand : is_in_body ? operands_of(statement) : std::vector<ValueId>{}) {
    if (!program.type_of(operand).is_number) edited.results.push_back(operand);
  }
}

bool is_inside(const Program& program, const Statement& statement, const std::string& essential,
               const Extent& extent) {
  const auto fits = [&](bool is_converted) {
    return extent.excluded(facets_of(program, statement, is_converted)).empty();
  };
  const bool converts = std::ranges::count(program.scenario, Step(Change{Change::What::DType})) > 0;
  return covers(token_of(statement), essential) &&
         (extent.passes.empty() || fits(false) || (converts && fits(true)));
}

void remove_operators(Program& edited, const Program& program, const Essentials& essentials) {
  for (const Statement& statement : program.body) {
    if (std::ranges::none_of(essentials.operators, [&](const std::string& essential) {
          return is_inside(program, statement, essential, essentials.extent);
        }))
      continue;
    if (statement.writes()) {
      std::erase(edited.body, statement);
    } else {
      cut_out(edited, program, statement, true);
    }
  }
}

/// Removes the rarest trait only, which leaves the most of the program in place.
void remove_trait(Program& edited, const Program& program, const Essentials& essentials) {
  if (std::erase_if(edited.options, [&](const std::string& option) {
        return essentials.has(Trait::option(option));
      }) > 0)
    return;
  if (essentials.has(Trait::MetadataWrite)) {
    std::erase_if(edited.body, [](const Statement& statement) {
      return statement.writes() && statement.op->category == Category::View;
    });
  } else if (essentials.has(Trait::Restart)) {
    std::erase(edited.scenario, Step(Change{Change::What::Restart}));
  } else if (essentials.has(Trait::AliasedInputs) || essentials.has(Trait::ViewInput)) {
    for (const Statement& statement : program.setup) cut_out(edited, program, statement, false);
  } else if (essentials.has(Trait::NumberArgument)) {
    for (const Input& input : program.inputs) {
      if (input.type.is_number) replace_uses(edited, input.id, input.arguments[0]);
    }
  }
}

}  // namespace

Essentials essentials_of(const Program& program) {
  const std::vector<Trait> traits = traits_of(program);
  std::set<std::string> particular;
  std::set<std::string> all;
  for (const Statement& statement : program.body) {
    all.insert(token_of(statement));
    if (!reducer::is_stand_in(statement) && statement.op->name != "size" && !assigns(statement))
      particular.insert(token_of(statement));
  }
  const std::set<std::string>& operators = particular.empty() && traits.empty() ? all : particular;
  return {{operators.begin(), operators.end()}, traits};
}

Facets facets_of(const Program& program, const Essentials& essentials) {
  Facets facets;
  for (const Statement& statement : program.body) {
    for (const std::string& essential : essentials.operators) {
      if (covers(token_of(statement), essential)) facets.merge(facets_of(program, statement));
    }
  }
  return facets;
}

bool lies_in(const Program& program, const Essentials& essentials) {
  return std::ranges::all_of(essentials.operators, [&](const std::string& essential) {
    return std::ranges::any_of(program.body, [&](const Statement& statement) {
      return is_inside(program, statement, essential, essentials.extent);
    });
  });
}

std::vector<std::string> notable_dtypes(const Program& program) {
  std::set<DType> dtypes;
  for (const ValueId parameter : program.parameters())
    dtypes.insert(program.type_of(parameter).dtype);
  if (dtypes.size() > 1) dtypes.erase(DType::Int64);  // mostly indices
  dtypes.erase(DType::Float32);
  std::vector<std::string> names;
  names.reserve(dtypes.size());
  for (const DType dtype : dtypes) names.emplace_back(name_of(dtype));

  return names;
}

std::optional<Program> without_essentials(const Program& program, const Essentials& essentials) {
  Program edited = program;
  const auto is_essential = [&](const Dress& dress) {
    return essentials.has(Trait::dress(dress.name));
  };
  if (std::ranges::any_of(dresses(), is_essential)) {
    take_off(edited, is_essential);
  } else if (essentials.operators.empty()) {
    remove_trait(edited, program, essentials);
  } else {
    remove_operators(edited, program, essentials);
  }
  if (edited == program) return std::nullopt;
  remove_dead_code(edited);
  return builtin::validated(std::move(edited));
}

}  // namespace torchrift
