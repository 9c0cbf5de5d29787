#include "executors/builtin/machine.h"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/Parallel.h>
#include <ATen/autocast_mode.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/full.h>
#include <ATen/ops/randint.h>
#include <ATen/ops/randn.h>
#include <ATen/ops/view_as_real.h>
#include <c10/core/DefaultDtype.h>
#include <c10/core/GradMode.h>
#include <torch/headeronly/version.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "executors/builtin/allocation.h"
#include "executors/builtin/dispatch.h"
#include "executors/builtin/fatal.h"
#include "executors/builtin/hazards.h"
#include "executors/builtin/noise.h"
#include "executors/builtin/numbers.h"
#include "program/edit.h"
#include "program/operator.h"

namespace torchrift::builtin {
namespace {

/// A view costs no memory, but the check for an overlap lists its elements.
constexpr int64_t kLargestView = int64_t{1} << 24;

/// Makes ATen's warnings silent, and its default dtype ours, for as long as it lives.
class Settings : c10::WarningHandler {
 public:
  explicit Settings(bool float64) : quiet_(this) {
    c10::set_default_dtype(c10::scalarTypeToTypeMeta(float64 ? c10::kDouble : c10::kFloat));
  }

 private:
  void process(const c10::Warning& /*warning*/) override {}
  c10::WarningUtils::WarningHandlerGuard quiet_;
};

/// `torch.autocast("cpu")`, for as long as it lives.
class Autocast {
 public:
  explicit Autocast(bool is_enabled) {
    at::autocast::set_autocast_cache_enabled(false);
    at::autocast::set_autocast_enabled(at::kCPU, is_enabled);
  }
  Autocast(const Autocast&) = delete;
  Autocast& operator=(const Autocast&) = delete;
  ~Autocast() { at::autocast::set_autocast_enabled(at::kCPU, false); }
};

template <class Action>
std::optional<Refusal> attempt(bool float64, const Action& action) {
  const Settings settings(float64);
  try {
    return action();
  } catch (const c10::Error& error) {
    const std::string reason = error.what_without_backtrace();
    return Refusal{.reason = reason,
                   .is_fatal = reason.find("INTERNAL ASSERT") != std::string::npos};
  } catch (const std::exception& error) {
    return Refusal{error.what()};
  }
}

template <class Action>
std::optional<Refusal> attempt_warily(std::string_view name, bool float64, const Action& action) {
  if (auto death = death_by(name, [&] { attempt(float64, action); }))
    return Refusal{.reason = *death, .is_fatal = true};
  return attempt(float64, action);
}

Refusal unspecified(Hazard hazard) { return {std::string(reason_of(hazard)), true}; }

c10::Scalar to_scalar(const Argument& literal) {
  if (const auto* flag = literal.as<bool>()) return *flag;
  if (const auto* integer = literal.as<int64_t>()) return *integer;
  return std::get<double>(literal.content);
}

/// Making a generator costs more than most operators.
at::Generator seeded_generator(int64_t seed) {
  thread_local at::Generator generator = at::detail::createCPUGenerator();
  generator.set_current_seed(seed);
  return generator;
}

/// The same elements as `python::constructor` gives.
at::Tensor fill(const Input& input) {
  const Shape& shape = input.type.shape;
  const List& arguments = input.arguments;
  const auto integer = [&](size_t index) { return std::get<int64_t>(arguments.at(index).content); };
  switch (input.fill) {
    case Fill::Arange: {
      const at::Tensor counted = at::arange(element_count(shape), c10::kLong).reshape(shape);
      return input.type.dtype == DType::Bool ? counted.remainder(2) : counted;
    }
    case Fill::Full:
      return at::full(shape, to_scalar(arguments.at(0)), to_aten(input.type.dtype));
    case Fill::Integers:
      return at::randint(integer(1), integer(2), shape, seeded_generator(integer(0)), c10::kLong);
    case Fill::Normal:
      return at::randn(shape, seeded_generator(integer(0)),
                       is_complex(input.type.dtype) ? to_aten(input.type.dtype) : c10::kFloat);
    case Fill::Values:
      break;
  }
  const bool as_reals = input.type.dtype > DType::UInt64;
  at::Tensor listed = at::empty(shape, as_reals ? c10::kDouble : c10::kLong);
  for (int64_t i = 0; i < listed.numel(); ++i) {
    if (as_reals) {
      listed.data_ptr<double>()[i] = to_scalar(arguments.at(i)).toDouble();
    } else {
      listed.data_ptr<int64_t>()[i] = to_scalar(arguments.at(i)).toLong();
    }
  }
  return listed;
}

template <class Element>
std::vector<Element> elements_of(const at::Tensor& tensor) {
  // A gradient of zeros may have no storage.
  if (tensor._is_zerotensor()) return std::vector<Element>(tensor.numel());
  constexpr c10::ScalarType kType = c10::CppTypeToScalarType<Element>::value;
  // Not `detach`, which raises for a view that autograd could no longer differentiate.
  const at::Tensor dense =
      tensor.scalar_type() == kType && tensor.is_contiguous() && !tensor.is_neg()
          ? tensor
          : tensor.tensor_data().to(kType).resolve_neg().contiguous();
  return {dense.const_data_ptr<Element>(), dense.const_data_ptr<Element>() + dense.numel()};
}

bool are_finite(const auto& values) {
  return std::ranges::all_of(values, [](auto value) { return std::isfinite(value); });
}

/// As the runtime observes one: its real and imaginary parts, along a further dimension.
at::Tensor parts_of(const at::Tensor& complex) {
  const at::Tensor data = complex.tensor_data().resolve_conj().resolve_neg();
  return at::view_as_real(data);
}

at::Tensor widened(const at::Tensor& tensor) {
  if (tensor.is_complex()) return tensor.to(c10::kComplexDouble);
  return tensor.is_floating_point() ? tensor.to(c10::kDouble) : tensor;
}

Snapshot snapshot_of(const at::Tensor& tensor) {
  if (tensor.is_complex()) {
    Snapshot snapshot = snapshot_of(parts_of(tensor));
    snapshot.text = "torch." + std::string(name_of(from_aten(tensor.scalar_type())));
    snapshot.requires_grad = tensor.requires_grad();
    if (snapshot.storage != 0)
      snapshot.storage = reinterpret_cast<intptr_t>(tensor.storage().data());
    return snapshot;
  }
  Snapshot snapshot{.dtype_name = std::string(name_of(from_aten(tensor.scalar_type()))),
                    .shape = tensor.sizes().vec(),
                    .requires_grad = tensor.requires_grad(),
                    .storage = tensor.numel() == 0 || tensor._is_zerotensor()
                                   ? 0
                                   : reinterpret_cast<intptr_t>(tensor.storage().data())};
  if (tensor.is_floating_point()) {
    snapshot.elements = Elements(elements_of<double>(tensor));
  } else {
    snapshot.elements = Elements(elements_of<int64_t>(tensor));
  }
  return snapshot;
}

/// Random operators keep their precision, which decides the numbers that they draw.
Statement widened(Statement statement) {
  const bool is_random = statement.op->has(Hazard::Random);
  for_each_leaf(statement, [](Argument& leaf) {
    if (auto* dtype = leaf.as<DType>(); dtype != nullptr && *dtype > DType::UInt64)
      *dtype = is_complex(*dtype) ? DType::Complex128 : DType::Float64;
  });
  if (is_random) statement.keywords.push_back({"dtype", statement.type.dtype});
  return statement;
}

}  // namespace

struct Machine::State {
  bool float64 = false;
  std::optional<Noise> noise;
  Values values;
  /// Views that overlap themselves, and views of those.
  std::set<ValueId> overlapping;
  /// By result, the shapes and dtypes that a declared type was first run with.
  std::map<ValueId, std::vector<Type>> declared_for;
  bool has_drawn = false;
  bool has_dropped = false;

  [[nodiscard]] const at::Tensor& tensor(ValueId id) const { return values.at(id).toTensor(); }

  [[nodiscard]] std::optional<Refusal> check(const Statement& statement) const {
    if (statement.writes() && overlapping.contains(statement.destination()))
      return unspecified(Hazard::SelfOverlap);
    // Compilers may reorder random operators, or drop one whose result is unused.
    // Dropout counts too: compiled, it draws a mask even at a rate of 1.
    const Operator& op = *statement.op;
    if ((op.has(Hazard::Random) && (has_drawn || has_dropped)) ||
        (op.has(Hazard::Dropout) && has_drawn))
      return unspecified(Hazard::Random);
    if (const auto hazard = find_hazard(statement, values)) return unspecified(*hazard);
    if (statement.form == Form::Out) {
      Statement plain = statement;
      plain.form = Form::Plain;
      std::erase_if(plain.keywords, [](const Keyword& keyword) { return keyword.name == "out"; });
      const at::Tensor result = dispatch(plain, values).toTensor();
      const at::Tensor& out = tensor(statement.destination());
      if (result.sizes() != out.sizes() || result.dtype() != out.dtype())
        return unspecified(Hazard::OutMismatch);
    }
    return std::nullopt;
  }

  void run_python(const Statement& statement) {
    const ValueId first = std::get<ValueId>(statement.arguments.at(0).content);
    if (!statement.writes()) {
      const c10::IValue& test = values.at(first);
      const bool holds = test.isTensor() ? test.toTensor().is_nonzero() : test.toScalar().toBool();
      const ValueId chosen = std::get<ValueId>(statement.arguments.at(holds ? 1 : 2).content);
      if (overlapping.contains(chosen)) overlapping.insert(statement.result);
      values[statement.result] = tensor(chosen);
    } else if (statement.arguments.size() == 1) {
      values[first] = values.at(first).toInt() + 1;
    } else {
      const ValueId source = std::get<ValueId>(statement.arguments.at(1).content);
      if (tensor(source).requires_grad() || tensor(first).requires_grad() ||
          overlapping.contains(source))
        throw std::invalid_argument("state may be assigned only plain data");
      values[first] = tensor(source);
    }
  }

  void run(const Statement& statement) {
    const bool had_short_operands = noise && Noise::has_short_operands(statement, values);
    c10::IValue result = dispatch(statement, values);
    has_drawn |= statement.op->has(Hazard::Random);
    has_dropped |= statement.op->has(Hazard::Dropout);
    if (result.isTensor()) {
      from_aten(result.toTensor().scalar_type());
      if (result.toTensor().numel() > kLargestView) throw std::length_error("a view is too large");
      if (float64) result = widened(result.toTensor());
      const std::optional<ValueId> base =
          statement.writes() ? std::nullopt : viewed_operand(statement, result.toTensor());
      if (base && (overlapping.contains(*base) || overlaps_itself(result.toTensor())))
        overlapping.insert(statement.result);
      if (noise && !base && statement.op->category != Category::View)
        noise->disturb_result(statement, values, had_short_operands, result.toTensor());
    }
    if (!statement.writes()) values[statement.result] = std::move(result);
  }

  [[nodiscard]] std::optional<ValueId> viewed_operand(const Statement& statement,
                                                      const at::Tensor& result) const {
    for (const ValueId id : operands_of(statement)) {
      if (values.at(id).isTensor() && tensor(id).is_alias_of(result)) return id;
    }
    return std::nullopt;
  }
};

Machine::Machine(Arithmetic arithmetic) : state_(std::make_unique<State>()) {
  // Tensors are small, and a thread pool would make forking unsafe.
  [[maybe_unused]] static const bool kSingleThreaded =
      (at::set_num_threads(1), bound_allocations(), true);
  state_->float64 = arithmetic.float64;
  if (arithmetic.probe) state_->noise.emplace(*arithmetic.probe);
}

Machine::~Machine() = default;

std::optional<Refusal> Machine::define(const Input& input) {
  return attempt(state_->float64, [&]() -> std::optional<Refusal> {
    if (input.type.is_number) {
      const c10::Scalar number = to_scalar(input.arguments.at(0));
      state_->values[input.id] = number;
      return std::nullopt;
    }
    at::Tensor tensor = fill(input).to(to_aten(input.type.dtype));
    if (state_->float64) tensor = widened(tensor);
    if (input.is_column_major && tensor.dim() > 1) tensor = tensor.mT().contiguous().mT();
    if (state_->noise) state_->noise->disturb_input(tensor);
    state_->overlapping.erase(input.id);
    state_->values[input.id] = tensor.requires_grad_(input.requires_grad);
    return std::nullopt;
  });
}

std::optional<Refusal> Machine::execute(const Statement& statement, Mode mode) {
  return attempt_warily(statement.op->name, state_->float64, [&]() -> std::optional<Refusal> {
    if (!statement.writes()) state_->overlapping.erase(statement.result);
    std::optional<Statement> changed;
    if (statement.op->category == Category::Python) {
      state_->run_python(statement);
      return std::nullopt;
    }
    if (statement.op->category == Category::Number) {
      state_->values[statement.result] = compute_number(statement, state_->values);
      return std::nullopt;
    }
    if (statement.op->is_from_schema) {
      std::vector<Type> types;
      for (const ValueId id : operands_of(statement)) types.push_back(type_of(id));
      if (state_->declared_for.try_emplace(statement.result, types).first->second != types)
        return Refusal{"the result's type is not known for these operands", true};
    }
    const c10::AutoGradMode grad_mode(!mode.without_grad);
    const Autocast autocast(mode.with_autocast);
    if (state_->float64) changed = widened(statement);
    if (state_->noise) changed = state_->noise->disturb_scalars(statement, state_->values);
    if (auto refusal = state_->check(changed ? *changed : statement)) return refusal;
    state_->run(changed ? *changed : statement);
    return std::nullopt;
  });
}

void Machine::begin_call() {
  at::Generator generator = at::detail::getDefaultCPUGenerator();
  generator.set_current_seed(kCallSeed);
  state_->has_drawn = state_->has_dropped = false;
}

std::optional<Refusal> Machine::backward(const std::vector<ValueId>& results, Backward backward) {
  return attempt_warily(kBackwardPass, state_->float64, [&]() -> std::optional<Refusal> {
    at::Tensor total;
    for (int64_t position = 0; position < std::ssize(results); ++position) {
      if (!requires_grad(results[position])) continue;
      at::Tensor result = state_->tensor(results[position]);
      if (!backward.is_from_sum) {
        result = result.mul(at::randint(1, Backward::kMostWeight + 1, result.sizes(),
                                        seeded_generator(position), c10::kLong));
      }
      const at::Tensor sum = result.sum();
      total = total.defined() ? total.add(sum) : sum;
    }
    if (!total.defined()) return Refusal{"nothing requires a gradient"};
    total.backward();
    return std::nullopt;
  });
}

std::optional<Refusal> Machine::descend(ValueId id) {
  const at::Tensor& weight = state_->tensor(id);
  if (!weight.is_leaf()) return Refusal{"can't optimize a non-leaf Tensor"};
  const c10::NoGradGuard no_grad;
  if (weight.grad().defined()) weight.add_(weight.grad(), -kLearningRate);
  return std::nullopt;
}

std::optional<Refusal> Machine::double_in_place(const std::vector<ValueId>& ids) {
  return attempt(state_->float64, [&]() -> std::optional<Refusal> {
    const c10::NoGradGuard no_grad;
    std::map<ValueId, at::Tensor> doubled;
    for (const ValueId id : ids) doubled[id] = state_->tensor(id).mul(2);
    for (const ValueId id : ids) state_->tensor(id).copy_(doubled[id]);
    return std::nullopt;
  });
}

Type Machine::type_of(ValueId id) const {
  const c10::IValue& value = state_->values.at(id);
  if (!value.isTensor()) return {.dtype = from_aten(value.toScalar().type()), .is_number = true};
  return {from_aten(value.toTensor().scalar_type()), value.toTensor().sizes().vec()};
}

bool Machine::requires_grad(ValueId id) const {
  return state_->values.at(id).isTensor() && state_->tensor(id).requires_grad();
}

bool Machine::shares_storage(ValueId first, ValueId second) const {
  return state_->values.at(first).isTensor() && state_->values.at(second).isTensor() &&
         state_->tensor(first).is_alias_of(state_->tensor(second));
}

bool Machine::is_finite(ValueId id) const {
  if (type_of(id).is_number || type_of(id).dtype <= DType::UInt64) return true;
  const at::Tensor& own = state_->tensor(id);
  const at::Tensor tensor = own.is_complex() ? parts_of(own) : own;
  return tensor.scalar_type() == c10::kDouble ? are_finite(elements_of<double>(tensor))
                                              : are_finite(elements_of<float>(tensor));
}

Input Machine::as_input(ValueId id) const {
  Input input{
      .id = id, .type = type_of(id), .fill = Fill::Values, .requires_grad = requires_grad(id)};
  if (input.type.is_number) {
    input.arguments = {literal_for(input.type.dtype, state_->values.at(id).toScalar().toDouble())};
    return input;
  }
  if (is_complex(input.type.dtype) || element_count(input.type.shape) > kMostListed) {
    input.fill = Fill::Normal;
    input.arguments = {0};
    return with_dtype(input, input.type.dtype);
  }
  const Elements elements = snapshot(id).elements;
  if (elements.are_real()) std::ranges::copy(elements.reals(), std::back_inserter(input.arguments));
  for (const int64_t integer : elements.integers()) {
    input.arguments.push_back(input.type.dtype == DType::Bool ? Argument(integer != 0)
                                                              : Argument(integer));
  }
  return input;
}

Snapshot Machine::snapshot(ValueId id) const {
  const c10::IValue& value = state_->values.at(id);
  return value.isTensor() ? snapshot_of(value.toTensor())
                          : Snapshot{.type = "int",
                                     .dtype_name = "int64",
                                     .elements = Elements(std::vector{value.toInt()})};
}

std::optional<Snapshot> Machine::gradient(ValueId id) const {
  const Settings settings(state_->float64);
  const at::Tensor& gradient = state_->tensor(id).grad();
  return gradient.defined() ? std::optional(snapshot_of(gradient)) : std::nullopt;
}

std::string libtorch_version() { return TORCH_VERSION; }

}  // namespace torchrift::builtin
