#include "executors/builtin/dispatch.h"

#include <ATen/TensorIndexing.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/tensor.h>
#include <c10/core/DefaultDtype.h>

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>

#include "program/memory_formats.h"
#include "program/operator.h"

namespace torchrift::builtin {
namespace {

// In the order of `DType`.
constexpr std::array kScalarTypes{
    c10::kBool,     c10::kByte,   c10::kChar,   c10::kShort,         c10::kInt,          c10::kLong,
    c10::kUInt16,   c10::kUInt32, c10::kUInt64, c10::kFloat8_e4m3fn, c10::kFloat8_e5m2,  c10::kHalf,
    c10::kBFloat16, c10::kFloat,  c10::kDouble, c10::kComplexFloat,  c10::kComplexDouble};

// Python names what ATen numbers.
constexpr std::array kReductions{"none", "mean", "sum"};

const std::vector<c10::OperatorHandle>& overloads_of(const std::string& name) {
  static const auto kByName = [] {
    c10::Dispatcher& dispatcher = c10::Dispatcher::singleton();
    std::vector<c10::OperatorName> names = dispatcher.getAllOpNames();
    std::ranges::sort(names, {}, &c10::OperatorName::overload_name);
    std::map<std::string, std::vector<c10::OperatorHandle>> by_name;
    std::map<std::string, std::vector<c10::OperatorHandle>> derived;
    for (const c10::OperatorName& op : names) {
      if (const auto handle = dispatcher.findSchema(op))
        (handle->hasTag(at::Tag::generated) ? derived : by_name)[op.name].push_back(*handle);
    }
    // Only `torch.ops` has the overloads that ATen's build derives by itself.
    by_name.merge(derived);
    return by_name;
  }();
  const auto found = kByName.find("aten::" + name);
  if (found == kByName.end()) throw std::invalid_argument("ATen has no operator " + name);
  return found->second;
}

/// For anything but a list or a slice.
c10::IValue evaluate(const Argument& argument, const Values& values) {
  if (const auto* id = argument.as<ValueId>()) return values.at(*id);
  if (const auto* flag = argument.as<bool>()) return *flag;
  if (const auto* integer = argument.as<int64_t>()) return *integer;
  if (const auto* real = argument.as<double>()) return *real;
  if (const auto* word = argument.as<std::string>()) return *word;
  return {};
}

std::optional<c10::IValue> convert(const Argument& argument, const c10::TypePtr& type,
                                   bool allows_single, const Values& values);

std::optional<c10::IValue> convert_list(const List& items, const c10::TypePtr& element,
                                        const Values& values) {
  const bool is_symbolic = element->kind() == c10::TypeKind::SymIntType;
  c10::impl::GenericList list(is_symbolic ? c10::TypePtr(c10::IntType::get()) : element);
  for (const Argument& item : items) {
    const auto value = convert(item, element, false, values);
    if (!value) return std::nullopt;
    list.push_back(*value);
  }
  return list;
}

/// The argument as a parameter of this type takes it, by Python's rules; empty when it does not.
std::optional<c10::IValue> convert(const Argument& argument, const c10::TypePtr& type,
                                   bool allows_single, const Values& values) {
  using Kind = c10::TypeKind;
  const Kind kind = type->kind();
  if (kind == Kind::OptionalType) {
    if (argument.as<None>() != nullptr) return c10::IValue();
    return convert(argument, type->containedType(0), allows_single, values);
  }
  if (kind == Kind::ListType) {
    if (const auto* items = argument.as<List>())
      return convert_list(*items, type->containedType(0), values);
    return allows_single ? convert_list(List(1, argument), type->containedType(0), values)
                         : std::nullopt;
  }
  if (const auto* dtype = argument.as<DType>()) {
    return kind == Kind::ScalarTypeType ? std::optional<c10::IValue>(to_aten(*dtype))
                                        : std::nullopt;
  }
  if (const auto* word = argument.as<std::string>(); word != nullptr && is_memory_format(*word)) {
    const int64_t number = std::ranges::find(kMemoryFormats, *word) - kMemoryFormats.begin();
    return kind == Kind::MemoryFormatType ? std::optional<c10::IValue>(number) : std::nullopt;
  }
  const c10::IValue value = evaluate(argument, values);
  if (kind == Kind::FloatType && value.isInt()) return static_cast<double>(value.toInt());
  const bool fits = (kind == Kind::TensorType && value.isTensor()) ||
                    (kind == Kind::NumberType && value.isScalar()) ||
                    ((kind == Kind::IntType || kind == Kind::SymIntType) && value.isInt()) ||
                    (kind == Kind::FloatType && value.isDouble()) ||
                    (kind == Kind::BoolType && value.isBool()) ||
                    (kind == Kind::StringType && value.isString());
  return fits ? std::optional(value) : std::nullopt;
}

std::optional<torch::jit::Stack> bind(const c10::FunctionSchema& schema, const Statement& statement,
                                      const Values& values) {
  torch::jit::Stack stack;
  size_t positionals = 0;
  size_t keywords = 0;
  for (const c10::Argument& parameter : schema.arguments()) {
    const Argument* given = nullptr;
    if (!parameter.kwarg_only() && positionals < statement.arguments.size()) {
      given = &statement.arguments[positionals++];
    } else {
      given = statement.keyword(parameter.name());
      keywords += given == nullptr ? 0 : 1;
    }
    std::optional<c10::IValue> value = parameter.default_value();
    Argument number;
    if (given != nullptr && parameter.name() == "reduction" &&
        given->as<std::string>() != nullptr) {
      number = std::ranges::find_if(kReductions, [&](const char* word) { return *given == word; }) -
               kReductions.begin();
      given = &number;
    }
    if (given != nullptr)
      value = convert(*given, parameter.real_type(), parameter.N().has_value(), values);
    if (!value) return std::nullopt;
    // `int[2] kernel` given one integer means that for both.
    if (given != nullptr && given->as<List>() == nullptr && value->isIntList()) {
      value = std::vector<int64_t>(parameter.N().value_or(1), value->toIntList()[0]);
    }
    stack.push_back(std::move(*value));
  }
  if (positionals < statement.arguments.size() || keywords < statement.keywords.size())
    return std::nullopt;
  return stack;
}

c10::IValue choose_element(const torch::jit::Stack& results, std::optional<int64_t> element) {
  const bool is_list = results.at(0).isTensorList();
  if (element.has_value() != (is_list || results.size() > 1))
    throw std::invalid_argument("the wrong number of results");
  if (!element) return results[0];
  return is_list ? results[0].toTensorVector().at(*element) : results.at(*element);
}

/// Its Python takes tensors of one type, with elements, in single or double precision.
c10::IValue stand_in(const Statement& statement, const Values& values) {
  const at::Tensor subject = evaluate(statement.arguments.at(0), values).toTensor();
  const at::Tensor other = evaluate(statement.arguments.at(1), values).toTensor();
  const bool is_wide =
      subject.scalar_type() == c10::kFloat || subject.scalar_type() == c10::kDouble;
  if (!is_wide || subject.numel() == 0 || other.sizes() != subject.sizes() ||
      other.dtype() != subject.dtype() ||
      !statement.op->accepts({from_aten(subject.scalar_type()), subject.sizes().vec()}))
    throw std::invalid_argument("these tensors do not suit " + statement.op->name);
  const at::Tensor sum = subject.add(other);
  return statement.op->runs_as == "detach" ? sum.detach() : sum;
}

/// `torch.tensor` of a flat list, which is Python's and no operator.
c10::IValue listed(const Statement& statement, const Values& values) {
  std::vector<double> numbers;
  bool is_real = false;
  for (const Argument& item : std::get<List>(statement.arguments.at(0).content)) {
    const c10::IValue number = evaluate(item, values);
    is_real |= number.isDouble();
    numbers.push_back(number.toScalar().toDouble());
  }
  return at::tensor(numbers, c10::kDouble)
      .to(is_real ? c10::get_default_dtype_as_scalartype() : c10::kLong);
}

/// Its elements are uneven and hold a zero, so that no statement takes them for indices or
/// divisors.
c10::IValue stand_in_as_declared(const Statement& statement, const Values& values) {
  constexpr int64_t kMostElements = int64_t{1} << 24;
  for (const ValueId id : operands_of(statement)) {
    if (values.at(id).isTensor() && values.at(id).toTensor().requires_grad())
      throw std::invalid_argument(statement.op->name + " may have no derivative");
  }
  const Type& type = statement.type;
  if (type.is_number || element_count(type.shape) > kMostElements)
    throw std::invalid_argument("no stand-in has this type");
  const at::Tensor counted = at::arange(element_count(type.shape), c10::kLong);
  return counted.mul(37).remainder(101).reshape(type.shape).to(to_aten(type.dtype));
}

c10::IValue subscript(const Statement& statement, const Values& values) {
  std::vector<at::indexing::TensorIndex> index;
  for (const Argument& item : std::get<List>(statement.arguments.at(1).content)) {
    const c10::IValue value = evaluate(item, values);
    if (const auto* slice = item.as<Slice>()) {
      index.emplace_back(at::indexing::Slice(slice->start, slice->stop, slice->step));
    } else if (value.isTensor()) {
      index.emplace_back(value.toTensor());
    } else if (value.isNone()) {
      index.emplace_back(at::indexing::None);
    } else {
      index.emplace_back(value.toInt());
    }
  }
  at::Tensor tensor = evaluate(statement.arguments[0], values).toTensor();
  if (!statement.writes()) return tensor.index(index);
  const c10::IValue source = evaluate(statement.arguments.at(2), values);
  return source.isTensor() ? tensor.index_put_(index, source.toTensor())
                           : tensor.index_put_(index, source.toScalar());
}

}  // namespace

c10::IValue dispatch(const Statement& statement, const Values& values) {
  if (statement.op->spelling == Spelling::Subscript) return subscript(statement, values);
  if (statement.op->is_from_schema) return stand_in_as_declared(statement, values);
  if (statement.op->is_for_target) return stand_in(statement, values);
  if (statement.op->name == "tensor") return listed(statement, values);
  const std::string name = aten_name(*statement.op) + (statement.form == Form::InPlace ? "_" : "");
  for (const c10::OperatorHandle& overload : overloads_of(name)) {
    if (auto stack = bind(overload.schema(), statement, values)) {
      const Amendment amendment = statement.op->amendment;
      if (amendment == Amendment::ClonesItsSubject) stack->at(0) = stack->at(0).toTensor().clone();
      overload.callBoxed(*stack);
      if (amendment == Amendment::FillsItsResult) stack->at(0).toTensor().fill_(1);
      return choose_element(*stack, statement.element);
    }
  }
  throw std::invalid_argument("no overload of " + name + " takes these arguments");
}

c10::ScalarType to_aten(DType dtype) { return kScalarTypes.at(static_cast<size_t>(dtype)); }

DType from_aten(c10::ScalarType type) {
  const auto* found = std::ranges::find(kScalarTypes, type);
  if (found == kScalarTypes.end()) throw std::invalid_argument("an unsupported dtype");
  return static_cast<DType>(found - kScalarTypes.begin());
}

}  // namespace torchrift::builtin
