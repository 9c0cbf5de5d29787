#include "reducer/stand_ins.h"

#include <algorithm>
#include <cmath>

#include "program/operator.h"

namespace torchrift::reducer {
namespace {

Statement make(const char* name, Form form, List arguments, ValueId result) {
  return {
      .op = find_operator(name), .form = form, .arguments = std::move(arguments), .result = result};
}

/// A sum with it could overflow, and so keep a symptom for another reason.
bool holds_a_limit(const Input& input) {
  const double limit = limits_of(std::max(input.type.dtype, DType::Int32)).highest / 2;
  return input.fill == Fill::Values &&
         std::ranges::any_of(input.arguments, [&](const Argument& value) {
           const double size = std::abs(value.number().value_or(0));
           return std::isfinite(size) && size > limit;
         });
}

bool is_arithmetic(const Statement& statement) {
  const std::string& name = statement.op->name;
  return name == "add" || name == "sub" || name == "mul" || name == "div";
}

}  // namespace

const Operator* plainer_relative(const Operator& op) {
  if (!op.alias_of.empty()) return find_operator(op.alias_of);
  const auto is_transform = [](const Operator& other) {
    return other.name.starts_with("fft_") && other.category == Category::Matmul;
  };
  if (op.definitions.empty() && !is_transform(op)) return nullptr;
  const Operator& first = *std::ranges::find_if(operators(), [&](const Operator& other) {
    return op.definitions.empty() ? is_transform(other) : other.definitions == op.definitions;
  });
  return &first == &op ? nullptr : &first;
}

std::vector<Statement> stand_ins_for(const Statement& statement, const Program& program) {
  std::vector<ValueId> tensors = operands_of(statement);
  std::erase_if(tensors, [&](ValueId id) { return program.type_of(id).is_number; });
  const ValueId result = statement.result;
  std::vector<Statement> stand_ins;
  if (const Operator* relative = plainer_relative(*statement.op))
    stand_ins.emplace_back(statement).op = relative;
  if (std::ranges::any_of(program.inputs, holds_a_limit)) return stand_ins;
  if (statement.writes()) {
    const ValueId destination = statement.destination();
    stand_ins.push_back(make("add", Form::InPlace, {destination, 1}, result));
    if (program.type_of(destination).dtype == DType::Bool)
      stand_ins.push_back(make("logical_not", Form::InPlace, {destination}, result));
    if (statement.op->category == Category::View)
      stand_ins.push_back(make("unsqueeze", Form::InPlace, {destination, 0}, result));
    for (const ValueId source : tensors) {
      if (source != destination)
        stand_ins.push_back(make("copy", Form::InPlace, {destination, source}, result));
    }
    return stand_ins;
  }
  for (const ValueId operand : tensors) {
    if (statement.op->category == Category::View) {
      stand_ins.push_back(make("view", Form::Plain, {operand, Shape{-1}}, result));
      for (const Argument& index : {Argument(0), Argument(Slice{.start = 1})}) {
        stand_ins.push_back(make("getitem", Form::Plain, {operand, List(1, index)}, result));
      }
      stand_ins.push_back(make("t", Form::Plain, {operand}, result));
    } else {
      stand_ins.push_back(make("add", Form::Plain, {operand, 1}, result));
      if (is_arithmetic(statement))  // which may have a neutral operand
        stand_ins.push_back(make("mul", Form::Plain, {operand, 1}, result));
      if (statement.op->category == Category::Reduction)
        stand_ins.push_back(make("sum", Form::Plain, {operand}, result));
    }
  }
  if (tensors.size() == 2)
    stand_ins.push_back(make("add", Form::Plain, {tensors[0], tensors[1]}, result));
  return stand_ins;
}

bool is_stand_in(const Statement& statement) {
  const std::string& name = statement.op->name;
  if (!statement.keywords.empty()) return false;
  if (name == "add")
    return statement.arguments.at(1) == 1 || statement.arguments[1].as<ValueId>() != nullptr;
  if (name == "mul") return !statement.writes() && statement.arguments.at(1) == 1;
  if (statement.writes()) return name == "copy" || name == "logical_not" || name == "unsqueeze";
  return name == "sum" || name == "getitem" || name == "t" ||
         (name == "view" && statement.arguments.at(1) == Shape{-1});
}

}  // namespace torchrift::reducer
