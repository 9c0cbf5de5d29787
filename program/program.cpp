#include "program/program.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>
#include <stdexcept>

#include "program/dress.h"
#include "program/operator.h"

namespace torchrift {

std::optional<double> Argument::number() const {
  if (const auto* flag = as<bool>()) return *flag ? 1 : 0;
  if (const auto* integer = as<int64_t>()) return static_cast<double>(*integer);
  if (const auto* real = as<double>()) return *real;
  return std::nullopt;
}

bool Argument::operator==(const Argument& other) const { return content == other.content; }

Argument literal_for(DType dtype, double value) {
  if (is_float(dtype) || is_complex(dtype)) return value;
  if (dtype == DType::Bool) return value != 0;
  const Limits limits = limits_of(dtype);
  return static_cast<int64_t>(std::isnan(value) ? 0
                                                : std::clamp(value, limits.lowest, limits.highest));
}

ValueId Statement::destination() const {
  const Argument* target = form == Form::Out ? keyword("out") : &arguments.at(0);
  if (target == nullptr || target->as<ValueId>() == nullptr)
    throw std::invalid_argument("a write needs a destination");
  return *target->as<ValueId>();
}

const Argument* Statement::keyword(std::string_view name) const {
  const auto found = std::ranges::find(keywords, name, &Keyword::name);
  return found == keywords.end() ? nullptr : &found->value;
}

const Input* Program::find_input(ValueId id) const {
  const auto found = std::ranges::find(inputs, id, &Input::id);
  return found == inputs.end() ? nullptr : &*found;
}

const Statement* Program::find_definition(ValueId id) const {
  for (const Block* block : {&setup, &body}) {
    for (const Statement& statement : *block) {
      if (!statement.writes() && statement.result == id) return &statement;
    }
  }
  return nullptr;
}

const Type& Program::type_of(ValueId id) const {
  if (const Input* input = find_input(id)) return input->type;
  if (const Statement* statement = find_definition(id)) return statement->type;
  throw std::invalid_argument("a value is used but not defined");
}

std::vector<ValueId> Program::parameters() const {
  std::set<ValueId> used(results.begin(), results.end());
  for (const Statement& statement : body) {
    for (const ValueId operand : operands_of(statement)) used.insert(operand);
  }
  std::vector<ValueId> parameters;
  for (const Input& input : inputs) {
    if (used.contains(input.id) && !input.is_state()) parameters.push_back(input.id);
  }
  for (const Statement& statement : setup) {
    if (!statement.writes() && used.contains(statement.result))
      parameters.push_back(statement.result);
  }
  return parameters;
}

ValueId Program::unused_id() const {
  int next = 0;
  for (const Input& input : inputs) next = std::max(next, input.id.index + 1);
  for (const Block* block : {&setup, &body}) {
    for (const Statement& statement : *block) next = std::max(next, statement.result.index + 1);
  }
  return {next};
}

bool Program::is_state(ValueId id) const {
  const Input* input = find_input(id);
  return input != nullptr && input->is_state();
}

bool Program::has_step(Change::What what) const {
  return std::ranges::any_of(scenario, [&](const Step& step) {
    const auto* change = std::get_if<Change>(&step);
    return change != nullptr && change->what == what;
  });
}

const ValueId* assigned_input(const Step& step) {
  if (const auto* set = std::get_if<SetNumber>(&step)) return &set->input;
  const auto* change = std::get_if<Change>(&step);
  return change != nullptr && change->what == Change::What::Rebind ? &change->input : nullptr;
}

bool has_aliased_parameters(const Program& program) {
  std::set<ValueId> bases;
  for (ValueId base : program.parameters()) {
    for (const Statement* view = program.find_definition(base);
         view != nullptr && !operands_of(*view).empty(); view = program.find_definition(base))
      base = operands_of(*view)[0];
    if (!bases.insert(base).second) return true;
  }
  return false;
}

bool has_effects(const Statement& statement) {
  return statement.writes() || statement.op->has(Hazard::Random) ||
         statement.op->has(Hazard::RunningStatistics);
}

bool may_change_state(const Program& program) {
  std::set<ValueId> aliases;
  for (const Input& input : program.inputs) {
    if (input.is_state()) aliases.insert(input.id);
  }
  for (const Statement& statement : program.body) {
    const bool uses_state = std::ranges::any_of(operands_of(statement),
                                                [&](ValueId id) { return aliases.contains(id); });
    if (statement.writes() ? aliases.contains(statement.destination())
                           : uses_state && statement.op->has(Hazard::RunningStatistics))
      return true;
    const Category category = statement.op->category;
    const bool may_alias = category == Category::View || category == Category::Cast ||
                           category == Category::Python || statement.op->has(Hazard::Dropout);
    if (uses_state && may_alias && !statement.writes()) aliases.insert(statement.result);
  }
  return false;
}

bool is_assigned(const Program& program, ValueId id) {
  return std::ranges::any_of(program.body, [&](const Statement& statement) {
    return assigns(statement) && statement.destination() == id;
  });
}

bool assigns(const Statement& statement) {
  return statement.writes() && statement.op->category == Category::Python;
}

std::vector<ValueId> operands_of(const Statement& statement) {
  std::vector<ValueId> operands;
  for_each_leaf(statement, [&](const Argument& leaf) {
    if (const auto* value = leaf.as<ValueId>()) operands.push_back(*value);
  });
  return operands;
}

bool has_autograd(const Program& program) {
  return std::ranges::any_of(program.inputs, &Input::requires_grad) ||
         std::ranges::count(program.body, find_operator("requires_grad"), &Statement::op) > 0;
}

bool uses_half_precision(const Program& program) {
  const auto has_half_type = [](const auto& definition) { return is_half(definition.type.dtype); };
  return std::ranges::any_of(program.inputs, has_half_type) ||
         std::ranges::any_of(program.body, has_half_type) ||
         std::ranges::any_of(program.regions, [](const Region& region) {
           return dress_named(region.dress).meaning == Meaning::Autocast;
         });
}

bool is_for_target(const Program& program) {
  return std::ranges::any_of(
             program.body,
             [](const Statement& statement) { return statement.op->is_for_target; }) ||
         std::ranges::any_of(program.regions, [](const Region& region) {
           return dress_named(region.dress).is_for_target;
         });
}

bool reads_data(const Program& program, const Statement& statement) {
  const Operator& op = *statement.op;
  const std::vector<ValueId> operands = operands_of(statement);
  const auto is_tensor = [&](ValueId id) { return !program.type_of(id).is_number; };
  const auto is_mask = [&](ValueId id) { return program.type_of(id).dtype == DType::Bool; };
  if (op.category == Category::Number) return std::ranges::any_of(operands, is_tensor);
  return op.has_open_size || (op.spelling == Spelling::Subscript &&
                              std::ranges::any_of(operands | std::views::drop(1), is_mask));
}

bool reads_data(const Program& program) {
  return std::ranges::any_of(
      program.body, [&](const Statement& statement) { return reads_data(program, statement); });
}

bool uses_randomness(const Program& program) {
  return std::ranges::any_of(
      program.body, [](const Statement& statement) { return statement.op->has(Hazard::Random); });
}

}  // namespace torchrift
