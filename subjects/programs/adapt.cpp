#include "subjects/programs/adapt.h"

#include <algorithm>

#include "executors/builtin/run.h"
#include "program/edit.h"
#include "program/fitting.h"
#include "program/layout.h"
#include "program/operator.h"
#include "program/special_operators.h"

namespace torchrift {
namespace {

bool branches_on_data(const Program& program) {
  return std::ranges::any_of(program.body, [&](const Statement& statement) {
    const auto* test =
        statement.op->name == "if_else" ? statement.arguments[0].as<ValueId>() : nullptr;
    return test != nullptr && !program.type_of(*test).is_number;
  });
}

bool allows(const Terms& terms, const Program& program, const Step& step) {
  if (std::holds_alternative<Call>(step)) return true;
  if (std::holds_alternative<Backward>(step)) return terms.keeps_autograd;
  // A draft keeps the branches that its example's data took.
  const bool takes_other_data = !terms.demands.contains(Demand::Export) ||
                                !program.options.contains("draft") ||
                                !(reads_data(program) || branches_on_data(program));
  if (std::holds_alternative<Resize>(step)) return terms.takes_other_shapes && takes_other_data;
  if (step == Step(Change{Change::What::Data})) return takes_other_data;
  if (step == Step(Change{Change::What::Restart}))
    return terms.needs_a_graph && terms.follows_state;
  const ValueId* assigned = assigned_input(step);
  if (rebuilds_arguments(step) || (assigned != nullptr && !program.is_state(*assigned)))
    return terms.takes_other_arguments;
  // Without autograd there is nothing to descend, and state may have become an inference tensor.
  return terms.follows_state && (assigned != nullptr || terms.keeps_autograd);
}

void make_captured(Program& program, const Terms& terms) {
  const bool changes_state = may_change_state(program);
  for (const Input& input : std::vector(program.inputs)) {
    if (!input.type.is_number) continue;
    const bool is_flag = input.type.dtype == DType::Bool;
    if (is_flag && !terms.takes_other_arguments) {
      // A branch on it is settled now; a layer keeps its flag, unless `freeze` would switch that.
      for (const Statement& statement : Block(program.body)) {
        if (statement.op->category == Category::Python && statement.arguments[0] == input.id)
          replace_uses(program, statement.result,
                       statement.arguments.at(input.arguments[0] == true ? 1 : 2));
      }
    }
    if (input.is_state() ? is_flag && program.options.contains("freeze")
                         : !terms.takes_other_arguments)
      replace_uses(program, input.id, input.arguments[0]);
  }
  for (Input& input : program.inputs) {
    // Only a buffer may be written to.
    if (changes_state && input.is_state() && !input.type.is_number && !input.requires_grad)
      input.access = "buffer";
  }
  remove_dead_code(program);
}

bool has(const Program& program, bool (*test)(const Statement&)) {
  return std::ranges::any_of(program.body, test);
}

bool reshapes_an_input(const Program& program, const Statement& statement) {
  if (!statement.writes() || statement.op->category != Category::View) return false;
  return program.is_state(statement.destination()) ||
         std::ranges::count(program.parameters(), statement.destination()) > 0;
}

/// For the other layouts it returns its operand itself.
bool copies_some_layouts(const Statement& statement) {
  const std::string_view name = statement.op->name;
  return name == "contiguous" || name == "resolve_conj" || name == "resolve_neg";
}

std::string reason_against_onnx(const Program& program) {
  if (program.is_wrong) return "ONNX keeps no checks";
  if (uses_randomness(program)) return "ONNX Runtime draws other random numbers";
  if (std::ranges::any_of(program.results,
                          [&](ValueId id) { return is_complex(program.type_of(id).dtype); }))
    return "ONNX returns no complex tensor";
  return builtin::writes_to_an_input(program) ? "ONNX does not write to its inputs" : "";
}

std::string reason_to_decline(const Program& program, const Terms& terms) {
  if (has_flex_attention(program) &&
      (terms.demands.contains(Demand::Fx) || terms.demands.contains(Demand::TorchScript) ||
       terms.demands.contains(Demand::Interpreter)))
    return "flex attention needs Dynamo, and on the CPU a C++ kernel";
  if (terms.follows_state) return "";
  const bool writes = has(program, [](const Statement& statement) { return statement.writes(); });
  const bool assigns_number = has(program, [](const Statement& statement) {
    return assigns(statement) && statement.arguments.size() == 1;
  });
  if (terms.reach == Reach::Compile)
    return may_change_state(program) ? "a write to frozen state" : "";
  if (program.results.empty()) return "nothing is returned";
  if (std::string reason = terms.demands.contains(Demand::Onnx) ? reason_against_onnx(program) : "";
      !reason.empty())
    return reason;
  if (has(program, [](const Statement& statement) {
        return statement.op->is_for_target && !statement.op->is_from_schema;
      }))
    return "a graph holds no optimizer";
  if (!terms.demands.contains(Demand::Export) && has(program, [](const Statement& statement) {
        return statement.op->category == Category::Number;
      }))
    return "only Dynamo and export follow Python's numbers";
  // Its shapes and branches are those of the first call's data.
  if (terms.records_one_run && reads_data(program) && program.has_step(Change::What::Data))
    return "tracing keeps a size that depends on data";
  // Strict export warns that it drops an assignment to a buffer.
  const bool is_lost = assigns_number ? terms.reach != Reach::Script
                                      : program.options.contains("strict") && has(program, assigns);
  if (is_lost) return "a graph does not keep Python's side effects";
  if (writes && has_aliased_parameters(program))
    return "a graph assumes that inputs do not overlap";
  if (std::ranges::any_of(program.body, [&](const Statement& statement) {
        return reshapes_an_input(program, statement);
      }))
    return "a graph does not change an input's shape";
  if (!terms.records_one_run) return "";
  if (may_change_state(program)) return "tracing itself writes to state";
  if (uses_randomness(program)) return "tracing may keep a random draw as a constant";
  if (has(program,
          [](const Statement& statement) { return statement.op->category == Category::Python; }))
    return "tracing keeps one branch";
  // TorchScript traces plain copies of the arguments, and knows a value by its identity.
  if (terms.demands.contains(Demand::TorchScript) && writes && !program.setup.empty() &&
      has(program, copies_some_layouts))
    return "tracing keeps whether an argument had to be copied";
  // FX runs at once what does not depend on an argument, and keeps the result.
  const bool has_constants =
      std::ranges::any_of(program.inputs, &Input::is_state) ||
      has(program, [](const Statement& statement) {
        return statement.op->category == Category::Creation && !statement.writes();
      });
  return writes && has_constants ? "tracing keeps a constant that is written to" : "";
}

}  // namespace

Adapted adapt(const Program& program, const Terms& terms) {
  Program adapted = program;
  std::erase_if(adapted.scenario, [&](const Step& step) { return !allows(terms, program, step); });
  if (terms.needs_module && !is_module(adapted)) adapted.regions[0].dress = "module";
  const auto is_beyond = [&](const Dress& dress) {
    // Such a dress takes a derivative.
    if (dress.is_for_target && !terms.keeps_autograd) return true;
    // Its author would have to supply the translation.
    if (terms.demands.contains(Demand::Onnx) && dress.top.find("custom_op") != std::string::npos)
      return true;
    return dress.reach > terms.reach &&
           !(dress.is_exported && terms.demands.contains(Demand::Export));
  };
  take_off(adapted, [&](const Dress& dress) {
    const bool sets_a_mode = dress.meaning == Meaning::NoGrad || dress.meaning == Meaning::Autocast;
    return is_beyond(dress) || (sets_a_mode && terms.records_one_run);
  });
  if (terms.reach <= Reach::Trace) make_captured(adapted, terms);
  if (std::string reason = reason_to_decline(adapted, terms); !reason.empty())
    return {.reason = std::move(reason)};
  if (adapted == program) return {program};
  std::optional<Program> valid = builtin::validated(std::move(adapted));
  const bool fits = valid && std::ranges::all_of(dresses_of(*valid), [&](const Dress* dress) {
                      return !is_beyond(*dress);
                    });
  return fits ? Adapted{std::move(valid)}
              : Adapted{.reason = "it needs a dress that the route lacks"};
}

}  // namespace torchrift
