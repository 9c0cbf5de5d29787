#include "executors/builtin/numbers.h"

#include <cmath>
#include <stdexcept>

#include "program/operator.h"

namespace torchrift::builtin {
namespace {

/// Integers are small enough for a double to hold them.
struct Number {
  double value = 0;
  bool is_real = false;
};

Number number_of(const c10::Scalar& scalar) {
  if (scalar.isBoolean() || scalar.isComplex()) throw std::invalid_argument("no integer or real");
  return {scalar.toDouble(), scalar.isFloatingPoint()};
}

Number operand(const Statement& statement, size_t index, const Values& values) {
  const Argument& argument = statement.arguments.at(index);
  if (const auto* id = argument.as<ValueId>()) return number_of(values.at(*id).toScalar());
  return {argument.number().value(), argument.as<double>() != nullptr};
}

Number read(const Statement& statement, const Values& values) {
  const at::Tensor tensor = values.at(std::get<ValueId>(statement.arguments[0].content)).toTensor();
  if (statement.op->name == "item") return number_of(tensor.item());
  if (tensor.dim() != 1) throw std::invalid_argument("an item of that list is no number");
  return number_of(tensor[std::get<int64_t>(statement.arguments.at(1).content)].item());
}

Number unary(const std::string& name, Number x) {
  if (name == "python_abs") return {std::abs(x.value), x.is_real};
  if (name == "python_int") return {std::trunc(x.value)};
  if (name == "python_round") return {std::nearbyint(x.value)};
  if (name == "python_floor") return {std::floor(x.value)};
  if (name == "python_ceil") return {std::ceil(x.value)};
  if (name == "python_sqrt") return {std::sqrt(x.value), true};
  if (name == "python_float") return {x.value, true};
  throw std::invalid_argument(name + " takes two numbers");
}

Number binary(const std::string& name, Number x, Number y) {
  const bool is_real = x.is_real || y.is_real;
  if (name == "python_add") return {x.value + y.value, is_real};
  if (name == "python_sub") return {x.value - y.value, is_real};
  if (name == "python_mul") return {x.value * y.value, is_real};
  if (name == "python_truediv") return {x.value / y.value, true};
  // Of mixed operands, Python's `max` has the type of the one that wins, and a graph's is real.
  if (is_real) throw std::invalid_argument(name + " is for integers");
  if (name == "python_floordiv") return {std::floor(x.value / y.value)};
  if (name == "python_mod") return {x.value - y.value * std::floor(x.value / y.value)};
  if (name == "python_max") return {std::max(x.value, y.value)};
  if (name == "python_min") return {std::min(x.value, y.value)};
  if (name == "check_ge" ? x.value >= y.value : name == "check_le" && x.value <= y.value) return x;
  throw std::invalid_argument("a check fails");
}

}  // namespace

c10::IValue compute_number(const Statement& statement, const Values& values) {
  const std::string& name = statement.op->name;
  if (!statement.op->runs_as.empty()) return dispatch(statement, values);
  const auto at = [&](size_t index) { return operand(statement, index, values); };
  if (name == "python_gt") return at(0).value > at(1).value;
  Number result;
  if (name == "item" || name == "tolist") {
    result = read(statement, values);
  } else {
    result = statement.arguments.size() == 1 ? unary(name, at(0)) : binary(name, at(0), at(1));
  }
  if (!(std::abs(result.value) <= limits_of(DType::Int32).highest))
    throw std::range_error("a number is out of range");
  return result.is_real ? c10::IValue(result.value)
                        : c10::IValue(static_cast<int64_t>(result.value));
}

}  // namespace torchrift::builtin
