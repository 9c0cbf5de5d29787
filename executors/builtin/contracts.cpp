#include "executors/builtin/contracts.h"

#include <c10/core/GradMode.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "executors/builtin/hazards.h"
#include "program/contract.h"
#include "program/operator.h"

namespace torchrift::builtin {
namespace {

void append_numbers(const Argument& argument, const Values& values, std::vector<double>& numbers) {
  if (const auto* items = argument.as<List>()) {
    for (const Argument& item : *items) append_numbers(item, values, numbers);
  } else if (const auto* id = argument.as<ValueId>(); id != nullptr && values.at(*id).isScalar()) {
    numbers.push_back(values.at(*id).toScalar().toDouble());
  } else if (const std::optional<double> number = argument.number()) {
    numbers.push_back(*number);
  }
}

Operand operand_of(const Argument& argument, const Values& values) {
  Operand operand{.argument = argument};
  const auto* id = argument.as<ValueId>();
  if (id == nullptr || !values.at(*id).isTensor()) {
    append_numbers(argument, values, operand.numbers);
    return operand;
  }
  const at::Tensor& tensor = values.at(*id).toTensor();
  operand.shape = tensor.sizes().vec();
  operand.dtype = from_aten(tensor.scalar_type());
  operand.is_contiguous = tensor.is_contiguous();
  operand.requires_grad = tensor.requires_grad();
  const at::Tensor dense = tensor.to(c10::kDouble).resolve_neg().contiguous();
  operand.numbers.assign(dense.const_data_ptr<double>(),
                         dense.const_data_ptr<double>() + dense.numel());
  return operand;
}

bool has_floats_of_one_dtype(const Operands& operands) {
  std::set<DType> dtypes;
  for (const Operand& operand : operands) {
    if (!is_float(operand.dtype) && !is_complex(operand.dtype)) continue;
    if (operand.numbers.empty()) return false;
    dtypes.insert(operand.dtype);
  }
  return dtypes.size() <= 1;
}

/// A probe moves what was saved, and the float64 run may be given it in a narrower dtype.
bool is_as_saved(const at::Tensor& given, const at::Tensor& saved) {
  if (given.sizes() != saved.sizes() || given.dtype() != saved.dtype()) return false;
  const double slack = std::sqrt(epsilon(std::min(from_aten(saved.scalar_type()), DType::Float32)));
  return given.allclose(saved, slack, slack);
}

bool follows(const Forward& forward, const Operands& operands, const Values& values) {
  Statement call{.op = find_operator(forward.name), .arguments = forward.arguments(operands)};
  const auto result = [&](int64_t element) {
    if (call.op->elements > 0) call.element = element;
    return dispatch(call, values).toTensor();
  };
  const auto given = [&](size_t position) {
    return values.at(std::get<ValueId>(operands.at(position).argument.content)).toTensor();
  };
  if (call.op->elements > 0) call.element = 0;
  if (find_hazard(call, values)) return false;
  const at::Tensor output = result(0);
  return given(0).sizes() == output.sizes() && given(0).dtype() == output.dtype() &&
         std::ranges::all_of(forward.saved, [&](const Forward::Saved& saved) {
           return is_as_saved(given(saved.position), result(saved.element));
         });
}

}  // namespace

bool keeps_contract(const Statement& statement, const Values& values) {
  const Contract& contract = *statement.op->contract;
  const c10::NoGradGuard no_grad;
  try {
    Operands operands;
    for (const Argument& argument : statement.arguments)
      operands.push_back(operand_of(argument, values));
    for (const Keyword& keyword : statement.keywords)
      operands.push_back(operand_of(keyword.value, values));
    return contains(statement.op->domain, operands.at(0).dtype) &&
           has_floats_of_one_dtype(operands) && (!contract.holds || contract.holds(operands)) &&
           (contract.forward.name.empty() || follows(contract.forward, operands, values));
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace torchrift::builtin
