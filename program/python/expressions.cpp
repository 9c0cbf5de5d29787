#include "program/python/expressions.h"

#include <fmt/args.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <span>

#include "program/memory_formats.h"
#include "program/operator.h"
#include "program/text.h"
#include "support/text.h"

namespace torchrift::python {
namespace {

std::string tuple(const std::vector<std::string>& items) {
  return fmt::format("({}{})", join(items, ", "), items.size() == 1 ? "," : "");
}

std::string spell(const Argument& argument, const Scope& scope);

std::vector<std::string> spell_each(std::span<const Argument> arguments, const Scope& scope) {
  std::vector<std::string> items;
  for (const Argument& argument : arguments) items.push_back(spell(argument, scope));
  return items;
}

std::string spell(const Argument& argument, const Scope& scope) {
  if (const auto* flag = argument.as<bool>()) return *flag ? "True" : "False";
  if (const auto* integer = argument.as<int64_t>()) return std::to_string(*integer);
  if (const auto* real = argument.as<double>()) {
    if (std::isfinite(*real)) return format_real(*real);
    return fmt::format("{}torch.{}", *real < 0 ? "-" : "", std::isnan(*real) ? "nan" : "inf");
  }
  if (const auto* word = argument.as<std::string>())
    return is_memory_format(*word) ? "torch." + *word : fmt::format("\"{}\"", *word);
  if (const auto* dtype = argument.as<DType>()) return fmt::format("torch.{}", name_of(*dtype));
  if (const auto* value = argument.as<ValueId>()) return scope.at(*value).text;
  if (const auto* slice = argument.as<Slice>()) return to_text(*slice);
  if (const auto* list = argument.as<List>())
    return fmt::format("[{}]", join(spell_each(*list, scope), ", "));
  return "None";
}

std::string operand(const Argument& argument, const Scope& scope) {
  const auto* value = argument.as<ValueId>();
  const std::string text = spell(argument, scope);
  return value != nullptr && scope.at(*value).is_infix ? fmt::format("({})", text) : text;
}

std::string argument_list(const Statement& statement, size_t first, const Scope& scope) {
  std::vector<std::string> items = spell_each(std::span(statement.arguments).subspan(first), scope);
  std::map<std::string, std::vector<std::string>> groups;
  for (const Keyword& keyword : statement.keywords) {
    // `a.b` is the key `b` of the dict `a`.
    const size_t dot = keyword.name.find('.');
    (dot == std::string::npos ? items : groups[keyword.name.substr(0, dot)])
        .push_back(keyword.name.substr(dot + 1) + "=" + spell(keyword.value, scope));
  }
  for (const auto& [name, entries] : groups)
    items.push_back(fmt::format("{}=dict({})", name, join(entries, ", ")));
  return join(items, ", ");
}

std::string subscript(const Statement& statement, const Scope& scope) {
  const std::vector<std::string> index =
      spell_each(std::get<List>(statement.arguments.at(1).content), scope);
  const std::string place = fmt::format("{}[{}]", operand(statement.arguments[0], scope),
                                        index.empty() ? "()" : join(index, ", "));
  return statement.writes() ? place + " = " + spell(statement.arguments.at(2), scope) : place;
}

std::string call(const Statement& statement, const Scope& scope) {
  const Operator& op = *statement.op;
  if (op.spelling == Spelling::Pattern && statement.form != Form::InPlace) {
    if (op.symbol.find("{}") != std::string::npos)
      return fmt::format(fmt::runtime(op.symbol), argument_list(statement, 0, scope));
    fmt::dynamic_format_arg_store<fmt::format_context> arguments;
    for (const Argument& argument : statement.arguments)
      arguments.push_back(operand(argument, scope));
    return fmt::vformat(op.symbol, arguments);
  }
  if (statement.form == Form::InPlace ||
      (statement.form == Form::Plain && op.spelling == Spelling::Method)) {
    return fmt::format("{}.{}{}({})", operand(statement.arguments.at(0), scope), op.name,
                       statement.writes() ? "_" : "", argument_list(statement, 1, scope));
  }
  return fmt::format("torch.{}{}({})", op.spelling == Spelling::Functional ? "nn.functional." : "",
                     op.name, argument_list(statement, 0, scope));
}

std::string nested_lists(std::span<const Argument> values, std::span<const int64_t> shape) {
  if (shape.empty()) return literal(values[0]);
  const size_t stride = values.size() / shape[0];
  std::vector<std::string> rows;
  for (size_t start = 0; start < values.size(); start += stride)
    rows.push_back(nested_lists(values.subspan(start, stride), shape.subspan(1)));
  return fmt::format("[{}]", join(rows, ", "));
}

std::string dtype_unless(DType implied, DType dtype) {
  return dtype == implied ? "" : ", dtype=" + literal(dtype);
}

/// The dtype that PyTorch infers from Python numbers which suit `dtype`.
DType inferred(DType dtype) {
  if (dtype == DType::Bool) return dtype;
  return is_float(dtype) ? DType::Float32 : DType::Int64;
}

std::string arange(const Type& type) {
  const int64_t count = element_count(type.shape);
  std::string text =
      fmt::format("torch.arange({}{})", count, type.dtype == DType::Float32 ? ".0" : "");
  if (type.rank() != 1)
    text += fmt::format(".reshape({})",
                        type.shape.empty() ? "()" : fmt::format("{}", fmt::join(type.shape, ", ")));
  if (type.dtype == DType::Bool) return text + " % 2 == 1";
  if (type.dtype == DType::Float32 || type.dtype == DType::Int64) return text;
  return fmt::format("{}.to({})", text, literal(type.dtype));
}

std::string filled(const Input& input) {
  const DType dtype = input.type.dtype;
  const List& arguments = input.arguments;
  const std::string shape =
      tuple(spell_each(List(input.type.shape.begin(), input.type.shape.end()), {}));
  const std::string sizes =
      input.type.shape.empty() ? "()" : fmt::format("{}", fmt::join(input.type.shape, ", "));
  const auto generator = [&] {
    return fmt::format("generator=torch.manual_seed({})", literal(arguments.at(0)));
  };
  const auto cast_unless = [&](DType drawn) {
    return dtype == drawn ? "" : fmt::format(".to({})", literal(dtype));
  };
  if (element_count(input.type.shape) == 0)
    return fmt::format("torch.zeros({}{})", sizes, dtype_unless(DType::Float32, dtype));
  switch (input.fill) {
    case Fill::Arange:
      return arange(input.type);
    case Fill::Full:
      if (const auto value = arguments.at(0).number(); value == 0 || value == 1) {
        return fmt::format("torch.{}({}{})", value == 0 ? "zeros" : "ones", sizes,
                           dtype_unless(DType::Float32, dtype));
      }
      return fmt::format("torch.full({}, {}{})", shape, literal(arguments[0]),
                         dtype_unless(inferred(dtype), dtype));
    case Fill::Integers:
      return fmt::format("torch.randint({}, {}, {}, {}){}", literal(arguments.at(1)),
                         literal(arguments.at(2)), shape, generator(), cast_unless(DType::Int64));
    case Fill::Normal:
      if (is_complex(dtype))
        return fmt::format("torch.randn({}, dtype={}, {})", sizes, literal(dtype), generator());
      return fmt::format("torch.randn({}, {}){}", sizes, generator(), cast_unless(DType::Float32));
    case Fill::Values:
      break;
  }
  return fmt::format("torch.tensor({}{})", nested_lists(arguments, input.type.shape),
                     dtype_unless(inferred(dtype), dtype));
}

}  // namespace

std::string literal(const Argument& argument, const Scope& scope) { return spell(argument, scope); }

std::string constructor(const Input& input) {
  if (input.type.is_number) return literal(input.arguments.at(0));
  const std::string suffix =
      std::string(input.is_column_major && input.type.rank() > 1 ? ".mT.contiguous().mT" : "") +
      (input.requires_grad ? ".requires_grad_()" : "");
  const bool is_infix = input.fill == Fill::Arange && input.type.dtype == DType::Bool;
  return is_infix && !suffix.empty() ? fmt::format("({}){}", filled(input), suffix)
                                     : filled(input) + suffix;
}

Expression expression(const Statement& statement, const Scope& scope) {
  const Operator& op = *statement.op;
  if (op.spelling == Spelling::Subscript) return {subscript(statement, scope)};
  if (op.category == Category::Python) {
    std::vector<std::string> operands(3);
    for (size_t i = 0; i < statement.arguments.size(); ++i)
      operands.at(i) = operand(statement.arguments[i], scope);
    return {fmt::format(fmt::runtime(op.symbol), operands[0], operands[1], operands[2]), true};
  }
  if (op.spelling != Spelling::Pattern && !op.symbol.empty() && statement.form == Form::Plain &&
      statement.keywords.empty()) {
    return {fmt::format("{} {} {}", operand(statement.arguments.at(0), scope), op.symbol,
                        operand(statement.arguments.at(1), scope)),
            true};
  }
  return {call(statement, scope) +
          (statement.element ? fmt::format("[{}]", *statement.element) : "")};
}

}  // namespace torchrift::python
