#include "program/fitting.h"

#include <algorithm>

#include "program/layout.h"
#include "program/operator.h"
#include "support/pattern.h"

namespace torchrift {
namespace {

constexpr double kLargestCount = 100;

bool mentions(std::string_view text, std::string_view word) {
  return text.find(word) != std::string_view::npos;
}

bool is_set_up_from(const Program& program, ValueId id) {
  return std::ranges::any_of(program.setup, [&](const Statement& statement) {
    return std::ranges::count(operands_of(statement), id) > 0;
  });
}

bool is_kept_by_module(const Input& input) {
  return input.is_state() && !dress_named(input.access).is_global;
}

bool is_training_flag(const Program& program, const Argument& argument) {
  const auto* id = argument.as<ValueId>();
  return id != nullptr && program.is_state(*id) &&
         dress_named(program.find_input(*id)->access).holds == Holds::Training;
}

bool fits_layer(const Program& program, size_t region, const Statement& statement) {
  // A layer's `dtype` is that of its weights.
  if (statement.op->layer.type.empty() || statement.keyword("dtype") != nullptr ||
      statement.arguments.size() != statement.op->layer.slots.size())
    return false;
  int64_t kept = 0;
  for (const LayerArgument& argument : layer_arguments(statement)) {
    if (argument.value == nullptr || argument.slot.empty()) continue;
    const auto* id = argument.value->as<ValueId>();
    if (argument.slot == "training") {
      if (!is_training_flag(program, *argument.value)) return false;
    } else if (argument.access().empty()) {
      if (id != nullptr) return false;
    } else {
      const Input* input = id == nullptr ? nullptr : program.find_input(*id);
      if (input == nullptr || input->home != region || input->access != argument.access())
        return false;
      ++kept;
    }
  }
  return kept == std::ranges::count(program.inputs, region, &Input::home);
}

bool fits_statement(const Program& program, size_t region, const Statement& statement) {
  const Dress& dress = dress_of(program, region);
  const Operator& op = *statement.op;
  if (op.category != Category::Pointwise || op.spelling != Spelling::Method ||
      statement.arguments.size() != 1 || !statement.keywords.empty() || statement.element ||
      statement.arguments[0].as<ValueId>() == nullptr)
    return false;
  if (outputs_of(program, region).empty()) return false;
  if (dress.edit.empty()) return !op.derivative.empty() || !mentions(dress.top, "$derivative");
  size_t earlier_edits = 0;
  for (size_t other = 0; other < region; ++other)
    earlier_edits += dress_of(program, other).edit.empty() ? 0 : 1;
  return earlier_edits < kMostGraphEdits &&
         !(mentions(dress.edit, "$layer") && op.layer.type.empty());
}

bool makes_new_floats(const Statement& statement) {
  const Category category = statement.op->category;
  return is_float(statement.type.dtype) && !statement.op->has_open_size &&
         element_count(statement.type.shape) > 0 &&
         (category == Category::Pointwise || category == Category::Reduction ||
          category == Category::Matmul);
}

bool is_common(const Statement* statement) {
  static const Pattern kCommon(
      "add|sub|mul|div|neg|abs|exp|sin|cos|tanh|relu|sigmoid|silu|gelu|"
      "maximum|minimum|sum|mean|amax|mm|bmm|addmm|matmul|linear");
  return kCommon.match(statement->op->name).has_value();
}

/// Higher-order operators take no arguments that alias, and return nothing that does.
bool fits_transform(const Program& program, size_t region) {
  const std::vector<ValueId> passed = free_values(program, region);
  const auto is_own_tensor = [&](ValueId id) {
    const Statement* definition = program.find_definition(id);
    const Type& type = program.type_of(id);
    return definition != nullptr ? makes_new_floats(*definition)
                                 : !type.is_number && is_float(type.dtype);
  };
  return program.regions[region].parent == 0 && !program.is_wrong && !passed.empty() &&
         outputs_of(program, region).size() == 1 && std::ranges::all_of(passed, is_own_tensor) &&
         std::ranges::all_of(statements_in(program, region), [&](const Statement* statement) {
           // A contract is checked without the transform's batches and derivatives.
           return statement->region == region && makes_new_floats(*statement) &&
                  !statement->op->has(Hazard::Contract);
         });
}

/// An operator sees no write through an argument that it has declared read-only, so one of several
/// statements may read only what it writes.
bool only_writes_arguments(const Program& program, size_t region) {
  const std::vector<const Statement*> statements = statements_in(program, region);
  return !program.is_wrong && std::ranges::all_of(statements, [&](const Statement* statement) {
    const Category category = statement->op->category;
    const std::vector<ValueId> operands = operands_of(*statement);
    return statement->region == region && statement->writes() && category != Category::View &&
           category != Category::Python && (statements.size() == 1 || operands.size() == 1) &&
           std::ranges::none_of(operands,
                                [&](ValueId id) { return program.type_of(id).is_number; });
  });
}

/// Eager refuses such a view as what a custom operator writes to, since that returns nothing.
bool conjugates_lazily(const Program& program) {
  const auto conjugates = [](const Statement& statement) {
    return is_complex(statement.type.dtype) &&
           (statement.op->name == "conj" || statement.op->name == "adjoint");
  };
  return std::ranges::any_of(program.setup, conjugates) ||
         std::ranges::any_of(program.body, conjugates);
}

/// It is not passed, so an operator would not declare it.
bool uses_a_global(const Program& program, size_t region) {
  return std::ranges::any_of(statements_in(program, region), [&](const Statement* statement) {
    return std::ranges::any_of(operands_of(*statement), [&](ValueId id) {
      return program.is_state(id) && !is_kept_by_module(*program.find_input(id));
    });
  });
}

bool fits_region(const Program& program, size_t region) {
  const Dress& dress = dress_of(program, region);
  if (region == 0) return dress.slot == Slot::Module || dress.name == "function";
  const std::vector<const Statement*> statements = statements_in(program, region);
  if (statements.empty() || statements.back() - statements.front() + 1 != std::ssize(statements))
    return false;
  if (dress.needs_purity && !is_pure(program)) return false;
  if (dress.needs_no_autograd && has_autograd(program)) return false;
  if (mentions(dress.top, "custom_op") && uses_a_global(program, region)) return false;
  if (dress.needs_common_operators && !std::ranges::all_of(statements, is_common)) return false;
  if (dress.writes_arguments)
    return only_writes_arguments(program, region) && !conjugates_lazily(program);
  if (dress.is_transform) return fits_transform(program, region);
  const size_t owner = owner_of(program, region);
  const bool has_self = dress_of(program, owner).slot == Slot::Module;
  if (dress.is_holder() && !has_self && owner != 0) return false;
  if (dress.slot == Slot::Block || dress.is_callable())
    return dress.binding != Binding::Method || has_self;
  if (statements.size() != 1 || statements[0]->region != region || statements[0]->writes())
    return false;
  return dress.slot == Slot::Layer ? fits_layer(program, region, *statements[0])
                                   : fits_statement(program, region, *statements[0]);
}

bool fits_trim(const Program& program, size_t region, const Dress& trim) {
  if (dress_of(program, region).slot != Slot::Module &&
      !(dress_of(program, region).is_holder() && trim.slot == Slot::Wrapper))
    return false;
  if (trim.needs_purity && !is_pure(program)) return false;
  if (trim.slot == Slot::Wrapper) {
    if (region == 0 || wrapper_of(program, region) != &trim) return false;
    if (!trim.needs_one_argument) return true;
    return dress_of(program, region).slot == Slot::Module
               ? free_values(program, region).size() == 1
               : std::ranges::count(statements_in(program, region)[0]->op->layer.slots, "") == 1;
  }
  return !trim.is_fragile || std::ranges::none_of(program.inputs, [&](const Input& input) {
    if (!is_kept_by_module(input)) return false;
    const Dress& access = dress_named(input.access);
    return access.looks_up_missing_names &&
           (input.home == region || (access.is_tied && input.home == owner_of(program, region)));
  });
}

bool fits_state(const Program& program, const Input& input) {
  const Dress& access = dress_named(input.access);
  if (!can_hold(program, input, access)) return false;
  if (access.is_global) return input.home == 0;
  const Dress* wrapper = wrapper_of(program, input.home);
  if (wrapper != nullptr && wrapper->inner.empty() && access.bypasses_wrappers) return false;
  return dress_of(program, input.home).is_holder() &&
         std::ranges::none_of(program.body, [&](const Statement& statement) {
           return assigns(statement) && statement.destination() == input.id &&
                  !reaches(program, statement.region, input);
         });
}

/// The nearest access that fits; in the end none, unless the body assigns to it.
void make_plainer(Program& program, Input& input) {
  const bool is_registered = dress_named(input.access).holds == Holds::Parameter;
  for (const char* access : {is_registered ? "parameter" : "attribute", "attribute"}) {
    input.access = access;
    if (fits_state(program, input)) return;
  }
  input.home = 0;
  input.access = "global";
  if (!is_assigned(program, input.id) || !fits_state(program, input)) input.access.clear();
}

bool fits_step(const Program& program, const Step& step) {
  const auto* change = std::get_if<Change>(&step);
  if (change == nullptr) return true;
  if (change->what == Change::What::Rebind) return program.is_state(change->input);
  const auto keeps = [&](Holds holds) {
    return is_module(program) && std::ranges::any_of(dresses_of(program), [&](const Dress* dress) {
             return dress->holds == holds;
           });
  };
  if (change->what == Change::What::Optimize) return keeps(Holds::Parameter);
  return change->what != Change::What::Load || keeps(Holds::Parameter) || keeps(Holds::Buffer);
}

bool take_off_a_misfit(Program& program) {
  for (size_t region = program.regions.size(); region-- > 0;) {
    if (fits_region(program, region)) continue;
    dissolve(program, region);
    return true;
  }
  for (Input& input : program.inputs) {
    if (!input.is_state()) input.home = 0;
    if (!input.is_state() || fits_state(program, input)) continue;
    make_plainer(program, input);
    return true;
  }
  for (size_t region = 0; region < program.regions.size(); ++region) {
    std::vector<std::string>& trims = program.regions[region].trims;
    const auto misfit = std::ranges::find_if(trims, [&](const std::string& trim) {
      return std::ranges::count(trims, trim) > 1 || !fits_trim(program, region, dress_named(trim));
    });
    if (misfit == trims.end()) continue;
    trims.erase(misfit);
    return true;
  }
  return std::erase_if(program.scenario,
                       [&](const Step& step) { return !fits_step(program, step); }) > 0;
}

template <class Edit>
void for_each_region_index(Program& program, const Edit& edit) {
  for (Region& region : program.regions) edit(region.parent);
  for (Statement& statement : program.body) edit(statement.region);
  for (Input& input : program.inputs) edit(input.home);
}

}  // namespace

bool is_pure(const Program& program) { return std::ranges::none_of(program.body, has_effects); }

void fit_dresses(Program& program) {
  while (take_off_a_misfit(program)) {
  }
}

size_t wrap(Program& program, size_t parent, size_t first, size_t count, const Dress& dress) {
  // Directly after its parent, so that it comes before the regions that it takes in.
  const size_t added = parent + 1;
  for_each_region_index(program, [&](size_t& index) { index += index >= added ? 1 : 0; });
  program.regions.insert(program.regions.begin() + static_cast<ptrdiff_t>(added),
                         {.dress = std::string(dress.name), .parent = parent});
  const std::vector<Piece> pieces = pieces_of(program, parent);
  for (size_t i = first; i < std::min(first + count, pieces.size()); ++i) {
    if (pieces[i].statement == nullptr) {
      program.regions[pieces[i].region].parent = added;
    } else {
      program.body[pieces[i].statement - program.body.data()].region = added;
    }
  }
  return added;
}

void dissolve(Program& program, size_t region) {
  if (region == 0) {
    program.regions[0] = {};
    return;
  }
  const size_t parent = program.regions[region].parent;
  for (Input& input : program.inputs) {
    if (input.home == region) input.home = owner_of(program, region);
  }
  program.regions.erase(program.regions.begin() + static_cast<ptrdiff_t>(region));
  for_each_region_index(program, [&](size_t& index) {
    index = index == region ? parent : index - (index > region ? 1 : 0);
  });
}

void take_off(Program& program, const std::function<bool(const Dress&)>& filter) {
  for (size_t region = program.regions.size(); region-- > 0;) {
    std::erase_if(program.regions[region].trims,
                  [&](const std::string& trim) { return filter(dress_named(trim)); });
    const Dress& dress = dress_of(program, region);
    if (!filter(dress)) continue;
    if (dress.slot == Slot::Module) {
      program.regions[region].dress = "module";
    } else {
      dissolve(program, region);
    }
  }
  for (Input& input : program.inputs) {
    if (input.is_state() && filter(dress_named(input.access))) make_plainer(program, input);
  }
}

bool can_hold(const Program& program, const Input& input, const Dress& access) {
  if (is_set_up_from(program, input.id)) return false;
  const bool is_tensor = !input.type.is_number;
  const bool is_set = std::ranges::any_of(program.scenario, [&](const Step& step) {
    return assigned_input(step) != nullptr && *assigned_input(step) == input.id;
  });
  const bool is_assigned_in_body = is_assigned(program, input.id);
  if (access.holds == Holds::Training) {
    return !is_tensor && input.type.dtype == DType::Bool && !is_assigned_in_body &&
           is_module(program) && input.home == 0 &&
           std::ranges::count(program.inputs, access.name, &Input::access) == 1;
  }
  if (access.place.empty() && (is_set || (is_assigned_in_body && access.bump.empty())))
    return false;
  const double count = is_tensor ? 0 : input.arguments.at(0).number().value_or(0);
  switch (access.holds) {
    case Holds::Parameter:
      return is_tensor && !is_assigned_in_body;
    case Holds::Buffer:
    case Holds::Constant:
      return is_tensor && !input.requires_grad;
    case Holds::Location:
      return is_tensor && is_float(input.type.dtype) && !input.requires_grad && is_pure(program);
    case Holds::Count:
      return !is_tensor && input.type.dtype == DType::Int64 && count >= 0 && count <= kLargestCount;
    case Holds::Nothing:
      return program.is_wrong;
    default:
      return true;
  }
}

}  // namespace torchrift
