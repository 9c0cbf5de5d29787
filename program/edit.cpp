#include "program/edit.h"

#include <algorithm>
#include <map>
#include <set>

namespace torchrift {
namespace {

template <class Visit>
void for_each_use(Program& program, const Visit& visit) {
  for (Block* block : {&program.setup, &program.body}) {
    for (Statement& statement : *block) {
      for_each_leaf(statement, [&](Argument& leaf) {
        if (leaf.as<ValueId>() != nullptr) visit(leaf);
      });
    }
  }
}

/// With elements of the same range, so that indices stay valid.
void refill(Input& input) {
  List& arguments = input.arguments;
  // Whole numbers hide a truncation, and others hide a tie or a zero.
  const bool takes_any_real = is_float(input.type.dtype) && input.fill != Fill::Values;
  if (takes_any_real && input.fill == Fill::Normal) {
    input.fill = Fill::Integers;
    arguments = {arguments.at(0), -4, 5};
  } else if (takes_any_real && input.fill != Fill::Full) {
    arguments = {input.fill == Fill::Arange ? Argument(0) : arguments.at(0)};
    input.fill = Fill::Normal;
  } else if (input.fill == Fill::Integers || input.fill == Fill::Normal) {
    ++std::get<int64_t>(arguments.at(0).content);
  } else if (arguments.size() == 1) {
    arguments[0] = literal_for(input.type.dtype, arguments[0].number().value_or(0) / 2);
  } else if (!arguments.empty()) {
    std::ranges::rotate(arguments, arguments.begin() + 1);
  }
}

void keep_live(Block& block, std::set<ValueId>& live) {
  for (size_t i = block.size(); i-- > 0;) {
    if (block[i].writes() || live.contains(block[i].result)) {
      for (const ValueId operand : operands_of(block[i])) live.insert(operand);
    } else {
      block.erase(block.begin() + static_cast<ptrdiff_t>(i));
    }
  }
}

}  // namespace

void replace_uses(Program& program, ValueId from, const Argument& to) {
  for_each_use(program, [&](Argument& use) {
    if (use == from) use = to;
  });
  if (const auto* value = to.as<ValueId>()) {
    std::ranges::replace(program.results, from, *value);
  } else {
    std::erase(program.results, from);
  }
}

void replace_by_input(Program& program, const Input& input) {
  const auto defines_it = [&](const Statement& statement) {
    return !statement.writes() && statement.result == input.id;
  };
  std::erase_if(program.setup, defines_it);
  std::erase_if(program.body, defines_it);
  program.inputs.push_back(input);
}

void remove_dead_code(Program& program) {
  std::set<ValueId> live(program.results.begin(), program.results.end());
  keep_live(program.body, live);
  keep_live(program.setup, live);
  std::erase_if(program.inputs, [&](const Input& input) { return !live.contains(input.id); });
  std::erase_if(program.scenario, [&](const Step& step) {
    return assigned_input(step) != nullptr && program.find_input(*assigned_input(step)) == nullptr;
  });
}

void renumber(Program& program) {
  std::map<ValueId, ValueId> numbers;
  const auto assign = [&](ValueId& id) {
    id = numbers.emplace(id, ValueId{static_cast<int>(numbers.size())}).first->second;
  };
  for (Input& input : program.inputs) assign(input.id);
  for (Block* block : {&program.setup, &program.body}) {
    for (Statement& statement : *block) {
      if (statement.writes()) {
        statement.result = {};
        statement.type = {};
      } else {
        assign(statement.result);
      }
    }
  }
  // An undefined value gets a number of its own, and stays undefined.
  for_each_use(program, [&](Argument& use) { assign(*use.as<ValueId>()); });
  for (ValueId& result : program.results) assign(result);
  for (Step& step : program.scenario) {
    if (assigned_input(step) == nullptr) continue;
    auto* set = std::get_if<SetNumber>(&step);
    assign(set != nullptr ? set->input : std::get<Change>(step).input);
  }
}

Input with_shape(const Input& input, const Shape& shape) {
  Input changed = input;
  changed.type.shape = shape;
  if (input.fill != Fill::Values || shape == input.type.shape) return changed;
  changed.arguments.assign(element_count(shape), literal_for(input.type.dtype, 0));
  if (input.arguments.empty()) return changed;
  for (int64_t position = 0; position < element_count(shape); ++position) {
    int64_t rest = position;
    int64_t source = 0;
    int64_t stride = 1;
    for (size_t dim = shape.size(); dim-- > 0;) {
      source += std::min(rest % shape[dim], input.type.shape.at(dim) - 1) * stride;
      stride *= input.type.shape[dim];
      rest /= shape[dim];
    }
    changed.arguments[position] = input.arguments.at(source);
  }
  return changed;
}

Input with_dtype(const Input& input, DType dtype) {
  Input changed = input;
  changed.type.dtype = dtype;
  changed.requires_grad = input.requires_grad && dtype >= DType::Float16;
  if (input.fill == Fill::Values || input.fill == Fill::Full) {
    for (Argument& value : changed.arguments)
      value = literal_for(dtype, value.number().value_or(0));
  } else if (input.fill != Fill::Arange && dtype <= DType::UInt64) {
    const bool is_signed = limits_of(dtype).lowest < 0;
    changed.fill = Fill::Integers;
    changed.arguments = {input.arguments.at(0), is_signed ? -4 : 0, dtype == DType::Bool ? 2 : 5};
  }
  return changed;
}

Input resized(const Input& input, const Resize& resize) {
  Shape shape = input.type.shape;
  std::ranges::replace(shape, resize.from, resize.to);
  return with_shape(input, shape);
}

bool rebuilds_arguments(const Step& step) {
  const auto* change = std::get_if<Change>(&step);
  if (change == nullptr) return std::holds_alternative<Resize>(step);
  return change->what == Change::What::Strides || change->what == Change::What::DType ||
         change->what == Change::What::Data;
}

DType converted(DType dtype) {
  if (dtype != DType::Float32 && dtype != DType::Float64) return dtype;
  return dtype == DType::Float32 ? DType::Float64 : DType::Float32;
}

void apply_step(const Step& step, std::vector<Input>& inputs) {
  for (Input& input : inputs) {
    if (assigned_input(step) != nullptr && *assigned_input(step) == input.id) {
      const auto* set = std::get_if<SetNumber>(&step);
      if (set == nullptr) input.fill = Fill::Full;
      input.arguments = {set != nullptr ? set->value : literal_for(input.type.dtype, 2)};
    }
    if (!rebuilds_arguments(step) || input.is_state() || input.type.is_number) continue;
    if (const auto* resize = std::get_if<Resize>(&step)) {
      input = resized(input, *resize);
    } else if (std::get<Change>(step).what == Change::What::Strides) {
      input.is_column_major = true;
    } else if (std::get<Change>(step).what == Change::What::Data) {
      refill(input);
    } else {
      input.type.dtype = converted(input.type.dtype);
    }
  }
}

}  // namespace torchrift
