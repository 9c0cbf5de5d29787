#include "reducer/complexity.h"

#include <algorithm>
#include <cmath>

#include "program/layout.h"
#include "program/operator.h"
#include "reducer/stand_ins.h"

namespace torchrift::reducer {
namespace {

int64_t unusualness(DType dtype) {
  if (dtype == DType::Float32) return 0;
  return dtype == DType::Int64 ? 1 : 2;
}

double weight_of(const Argument& leaf) {
  if (const auto* slice = leaf.as<Slice>()) {
    const auto bound = [](std::optional<int64_t> value) {
      return value ? 1 + std::abs(*value) : 0;
    };
    return static_cast<double>(bound(slice->start) + bound(slice->stop) + slice->step);
  }
  const double value = leaf.number().value_or(0);
  if (!std::isfinite(value)) return 1e6;
  return 1 + std::abs(value) + (value < 0 ? 0.5 : 0) + (value == std::trunc(value) ? 0 : 2);
}

int64_t weight_of(const Input& input) {
  constexpr int64_t kShortList = 8;
  switch (input.fill) {
    case Fill::Arange:
      return 0;
    case Fill::Full:
      return 1;
    case Fill::Values:
      break;
    default:
      return 100 * kShortList;
  }
  int64_t weight = std::ssize(input.arguments) > kShortList ? 100 * kShortList : 2;
  for (const Argument& value : input.arguments) {
    const double number = value.number().value_or(0);
    weight += number == 1 ? 1 : (10 * number == std::trunc(10 * number) ? 2 : 3);
  }
  return weight;
}

void add_statement(const Statement& statement, Complexity& total) {
  ++total.parts;
  if (!is_stand_in(statement)) total.particular_statements += statement.writes() ? 3 : 2;
  if (statement.writes() || plainer_relative(*statement.op) != nullptr)
    ++total.particular_statements;
  total.operands += std::ssize(operands_of(statement)) + std::ssize(statement.keywords);
  total.literals += static_cast<double>(statement.element.value_or(0));
  for_each_leaf(statement, [&](const Argument& leaf) {
    total.literals += weight_of(leaf);
    if (const auto* dtype = leaf.as<DType>()) total.unusual_dtypes += unusualness(*dtype);
  });
}

}  // namespace

Complexity complexity_of(const Program& program) {
  Complexity total{.parts = std::ssize(program.scenario) + std::ssize(program.options) +
                            std::ssize(dresses_of(program)) + (is_module(program) ? 1 : 0),
                   .results = std::ssize(program.results),
                   .operands = std::ssize(program.inputs)};
  for (const Dress* dress : dresses_of(program)) {
    total.particular_statements += dress->is_plain ? (dress->holds == Holds::Any ? 0 : 1) : 2;
    total.particular_statements += dress->variant_of.empty() ? 0 : 1;
    total.parts += dress->is_global ? 2 : 0;  // more than a module with an attribute
  }
  for (const Block* block : {&program.setup, &program.body}) {
    for (const Statement& statement : *block) add_statement(statement, total);
  }
  total.data += std::ranges::count(program.scenario, Step(Backward{}));
  for (const Input& input : program.inputs) {
    total.parts += (input.requires_grad ? 1 : 0) + (input.is_column_major ? 1 : 0);
    if (input.type.is_number) continue;
    total.unusual_dtypes += unusualness(input.type.dtype);
    total.ranks += input.type.rank() == 0 ? 3 : 2 * input.type.rank();
    for (const int64_t size : input.type.shape) total.sizes += size < 2 ? 5 : 2 * size;
    total.data += weight_of(input);
  }
  return total;
}

}  // namespace torchrift::reducer
