#include "subjects/programs/situations.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "generators/habits.h"
#include "generators/policy.h"
#include "program/edit.h"
#include "program/layout.h"
#include "program/operator.h"
#include "program/special_operators.h"
#include "program/switches.h"
#include "subjects/programs/features.h"

namespace torchrift {
namespace {

using Situations = std::map<std::string, double>;

/// Of those that come by the dozen, and would otherwise decide every draw.
constexpr double kMinor = 0.2;
/// Of a dress that compiles its region more than once.
constexpr double kDear = 0.7;

/// What every optimizer has: a second group with its own rate, a scheduler, one step for all, and
/// a direction.
constexpr std::array kOfTraining{"second.lr", "decay", "foreach", "maximize"};

int category_of(const Statement& statement) { return static_cast<int>(statement.op->category); }

/// Null for an input, and for a statement without operands.
const Statement* source_of(const Program& program, const Statement& statement) {
  const std::vector<ValueId> operands = operands_of(statement);
  return operands.empty() ? nullptr : program.find_definition(operands[0]);
}

/// As far as the text tells.
std::string_view sign_of_what_is_read(const Program& program, const Statement& statement) {
  const Statement* source = source_of(program, statement);
  const bool picks = source != nullptr && source->op->name == "getitem";
  const Input* input = program.find_input(operands_of(picks ? *source : statement).at(0));
  if (input == nullptr || input->fill != Fill::Values || input->arguments.empty())
    return "computed";
  return input->arguments[0].number().value_or(0) < 0 ? "negative" : "positive";
}

void add_of_data(const Program& program, const Statement& statement, Situations& all) {
  const std::string& name = statement.op->name;
  if (name == "item" || name == "tolist") {
    all[fmt::format("a read of {} {}", sign_of_what_is_read(program, statement),
                    class_of(statement.type.dtype))] = 1;
  }
  if (name.starts_with("check_")) all["an assumption by " + name] = kMinor;
  for (const ValueId id : operands_of(statement)) {
    const Statement* source = program.find_definition(id);
    if (source == nullptr) continue;
    if (source->type.is_number)
      all[fmt::format("a computed number in {}", category_of(statement))] = kMinor;
    if (source->op->has_open_size) {
      all[fmt::format("an open size in {}", category_of(statement))] = kMinor;
      all["an open size by " + source->op->name] = kMinor;
    }
  }
}

void add_of_a_custom_write(const Program& program, const Statement& statement, Situations& all) {
  const Statement* view = program.find_definition(statement.destination());
  if (view == nullptr || view->op->category != Category::View) {
    all[fmt::format("a custom write to a tensor {}", view == nullptr)] = 1;
    return;
  }
  const ValueId base = operands_of(*view).at(0);
  const bool is_a_part =
      element_count(view->type.shape) < element_count(program.type_of(base).shape);
  all[fmt::format("a custom write to a view {} {} {}", is_a_part,
                  program.find_input(base) != nullptr, std::ranges::count(program.setup, *view))] =
      1;
  if (is_a_part) all["a custom write to a part by " + view->op->name] = kMinor;
}

void add_of_a_pattern(const Program& program, const Statement& statement, Situations& all) {
  const Statement* source = source_of(program, statement);
  if (source == nullptr || statement.writes()) return;
  const std::string pair = source->op->name + " then " + statement.op->name;
  if (generators::habits().links.contains({source->op, statement.op})) all[pair] = kMinor;
  if (source->op != statement.op || statement.op->category != Category::Cast) return;
  const char first = class_of(program.type_of(operands_of(*source).at(0)).dtype);
  if (first == class_of(statement.type.dtype))
    all[fmt::format("{} from {} through {}", pair, first, class_of(source->type.dtype))] =
        first == 'f' ? 1 : kMinor;
}

void add_of_a_layer(const Program& program, const Statement& statement, Situations& all) {
  const Operator& op = *statement.op;
  for (const Keyword& setting : statement.keywords) {
    if (is_optimizer(op) && setting.value != false)
      all["training with " + setting.name] =
          std::ranges::count(kOfTraining, setting.name) > 0 ? 1 : kMinor;
  }
  if (op.has(Hazard::Recurrence)) all["a recurrent network"] = 1;
  if (is_flex_attention(op)) all["flex attention"] = 1;
  const bool has_weights = op.name == "linear" || op.name.starts_with("conv");
  if (has_weights && program.options.contains("freezing") && is_module(program))
    all["frozen " + op.name] = 1;
}

/// A kernel is split by the sizes that it knows.
void add_of_sizes(const Program& program, Situations& all) {
  for (const Input& input : program.inputs) {
    const auto count = static_cast<uint64_t>(element_count(input.type.shape));
    if (count <= generators::kMostElements) continue;
    all[program.options.contains("dynamic")
            ? "a large symbolic size"
            : fmt::format("a size near 4^{}", std::bit_width(count) / 2)] = 1;
  }
}

/// What tells each twin from the one before it, which a cache's key may overlook.
void add_of_twins(const Program& program, Situations& all) {
  for (size_t i = 1; i < program.scenario.size(); ++i) {
    if (program.scenario[i - 1] != Step(Change{Change::What::Restart})) continue;
    const Step& step = program.scenario[i];
    if (const auto* change = std::get_if<Change>(&step))
      all[fmt::format("twins by change {}", static_cast<int>(change->what))] = kMinor;
    if (std::holds_alternative<Resize>(step)) all["twins by size"] = kMinor;
    // A symbolic number is an input, so the two would be one graph.
    if (!std::holds_alternative<SetNumber>(step) || program.options.contains("dynamic")) continue;
    for (const Statement& statement : program.body) {
      if (std::ranges::count(operands_of(statement), *assigned_input(step)) == 0) continue;
      // A graph holds a constant tensor apart from its code.
      all[statement.op->name == "tensor" ? "twins by a constant" : "twins by an argument"] = 1;
      all[fmt::format("twins by a number of {}", category_of(statement))] = kMinor;
    }
  }
}

/// What a guard must notice before the next call.
void add_of_changes(const Program& program, Situations& all) {
  if (program.has_step(Change::What::Restart)) return;
  for (const Step& step : program.scenario) {
    if (const auto* change = std::get_if<Change>(&step))
      all[fmt::format("a call after change {}", static_cast<int>(change->what))] = kMinor;
    const ValueId* assigned = assigned_input(step);
    if (assigned == nullptr) continue;
    const Input& input = *program.find_input(*assigned);
    const char kind = input.type.is_number ? class_of(input.type.dtype) : 't';
    all[fmt::format("another {} {} {}", kind, input.is_state(), input.access == "training")] = 1;
    all[fmt::format("another {} as {}", kind, input.access)] = kMinor;
  }
}

}  // namespace

std::map<std::string, double> situations_of(const Program& program) {
  Situations all;
  for (const Statement& statement : program.body) {
    if (!statement.writes() && element_count(statement.type.shape) == 0) continue;
    // Otherwise the graph ends where data is read.
    if (program.options.contains("capture_data")) add_of_data(program, statement, all);
    if (dress_of(program, statement.region).writes_arguments)
      add_of_a_custom_write(program, statement, all);
    add_of_a_pattern(program, statement, all);
    add_of_a_layer(program, statement, all);
  }
  add_of_sizes(program, all);
  add_of_twins(program, all);
  add_of_changes(program, all);
  for (const std::string& option : program.options) {
    if (!switch_in(option)) all["with " + option] = kMinor;
  }
  if (program.options.contains("product_templates")) all["with product_templates"] = 1;
  for (const Dress* dress : dresses_of(program)) {
    const bool is_an_extension =
        dress->is_transform || dress->writes_arguments || dress->slot == Slot::Statement;
    all[fmt::format("as {}", dress->name)] = is_an_extension ? kDear : kMinor;
    if (is_an_extension && program.has_step<Backward>())
      all[fmt::format("as {} backward", dress->name)] = kMinor;
  }
  return all;
}

}  // namespace torchrift
