#include "executors/builtin/noise.h"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/view_as_real.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <span>

#include "program/operator.h"

namespace torchrift::builtin {
namespace {

/// In this one, what may be zero is. No random move hits that, and 0 / x is NaN only there.
constexpr size_t kProbeOfZeros = 3;
constexpr int64_t kShortSum = 2048;
/// Inductor adds this many terms one by one, before it turns to a tree.
constexpr int64_t kLongestRun = 4096;

/// Quarters that leave room in the significand, so that their sums and products are exact.
bool is_short(double value, DType dtype) {
  return !std::isfinite(value) ||
         (4 * value == std::trunc(4 * value) && std::abs(value) * epsilon(dtype) * 8 < 1);
}

at::Tensor copy_as_doubles(const at::Tensor& tensor) {
  return tensor.detach().to(c10::kDouble, false, true, c10::MemoryFormat::Contiguous);
}

std::span<double> elements_of(const at::Tensor& doubles) {
  return {doubles.data_ptr<double>(), static_cast<size_t>(doubles.numel())};
}

/// The same storage as reals, behind autograd's back. A conjugate view has its sign undone.
at::Tensor reals_of(const at::Tensor& tensor) {
  const at::Tensor data = tensor.variable_data();
  return data.is_complex() ? at::view_as_real(data.is_conj() ? data.conj() : data) : data;
}

/// A sum's error grows with the root of its length. Two ulps cover the short ones.
double growth_for(int64_t length) {
  return length > kShortSum ? std::sqrt(static_cast<double>(length)) / 16 : 1;
}

/// The errors of equal terms do not cancel.
double growth_for_equal_terms(int64_t length) {
  return std::max(1.0, static_cast<double>(length) / 32);
}

bool has_few_values(const at::Tensor& tensor) {
  constexpr int64_t kSample = 256;
  if (!tensor.is_floating_point()) return false;
  const at::Tensor sample = copy_as_doubles(tensor.detach().flatten().slice(0, 0, kSample));
  std::set<uint64_t> distinct;
  for (const double value : elements_of(sample)) distinct.insert(std::bit_cast<uint64_t>(value));
  return std::ssize(distinct) <= kSample / 2;
}

/// A normalization may scale its input and the mean before it subtracts them, so it errs by ulps of
/// the input. Half-precision kernels do that in float32, where it does not show.
double cancellation_in(const c10::IValue& input) {
  const at::Tensor tensor = input.toTensor().detach();
  if (tensor.numel() == 0 || !tensor.is_floating_point() || tensor.element_size() < 4) return 1;
  // Larger values come from a computation, and so are moved themselves.
  constexpr double kLargestExact = 1000;
  return std::min(tensor.nan_to_num(0, 0, 0).abs().max().item<double>(), kLargestExact);
}

double growth_of(const Statement& statement, const Values& values) {
  const Category category = statement.op->category;
  if (category != Category::Reduction && category != Category::Matmul &&
      category != Category::Layer)
    return 1;
  int64_t longest = 0;
  bool is_broadcast = false;
  bool repeats_terms = false;
  for (const ValueId id : operands_of(statement)) {
    if (!values.at(id).isTensor()) continue;
    const at::Tensor& tensor = values.at(id).toTensor();
    longest = std::max(longest, tensor.numel());
    if (tensor.numel() <= kShortSum) continue;
    is_broadcast |= std::ranges::count(tensor.strides(), 0) > 0;
    repeats_terms |= has_few_values(tensor);
  }
  // Eager adds all terms of a norm one by one, and a kernel may do so with those of a broadcast.
  const std::string& name = statement.op->name;
  if (category == Category::Reduction && (is_broadcast || name.ends_with("norm") || name == "dist"))
    return growth_for_equal_terms(longest);
  const double growth =
      std::max(growth_for(longest),
               repeats_terms ? growth_for_equal_terms(std::min(longest, kLongestRun)) : 1);
  if (category == Category::Layer && name.find("_norm") != std::string::npos)
    return std::max(growth, cancellation_in(values.at(operands_of(statement).at(0))));
  return growth;
}

bool is_short(const at::Tensor& tensor) {
  if (tensor.is_complex()) return is_short(reals_of(tensor));
  if (!tensor.is_floating_point()) return true;
  const DType dtype = from_aten(tensor.scalar_type());
  const at::Tensor doubles = copy_as_doubles(tensor);
  return std::ranges::all_of(elements_of(doubles),
                             [&](double value) { return is_short(value, dtype); });
}

}  // namespace

double Noise::direction() {
  if (probe_.direction() != 0) return probe_.direction();
  return rng_.pick({-1.0, -0.5, 0.5, 1.0});
}

void Noise::move(const at::Tensor& whole, bool also_by_ulps_of_one, double growth) {
  const at::Tensor tensor = reals_of(whole);
  const DType dtype = from_aten(tensor.scalar_type());
  // Nothing computes in float8, so only what is cast to it can move.
  if (is_float8(dtype) || tensor.numel() == 0) return;
  // Half-precision kernels compute in float32.
  double floor = also_by_ulps_of_one ? epsilon(std::max(dtype, DType::Float32)) : 0;
  // The error of either part goes with the larger.
  if (whole.is_complex())
    floor += epsilon(dtype) * tensor.nan_to_num(0, 0, 0).abs().max().item<double>();
  const at::Tensor doubles = copy_as_doubles(tensor);
  for (double& value : elements_of(doubles)) {
    if (!std::isfinite(value)) continue;
    const double reach = probe_.ulps * growth * (epsilon(dtype) * std::abs(value) + floor);
    const double moved = value + reach * direction();
    value = probe_.number == kProbeOfZeros && std::abs(value) < reach ? 0 : moved;
  }
  // Behind autograd's back: the version must stay, or backward would refuse.
  tensor.copy_(doubles);
}

void Noise::disturb_input(const at::Tensor& input) {
  if (!is_short(input)) move(input, false);
}

Statement Noise::disturb_scalars(Statement statement, const Values& values) {
  for_each_leaf(statement, [&](Argument& leaf) {
    const auto* id = leaf.as<ValueId>();
    if (id != nullptr && values.at(*id).isDouble()) leaf = values.at(*id).toDouble();
    auto* real = leaf.as<double>();
    if (real != nullptr && !is_short(*real, DType::Float32))
      *real *= 1 + direction() * epsilon(DType::Float32);
  });
  return statement;
}

bool Noise::has_short_operands(const Statement& statement, const Values& values) {
  bool all_short = true;
  for_each_leaf(statement, [&](const Argument& leaf) {
    if (const auto* real = leaf.as<double>()) all_short &= is_short(*real, DType::Float32);
    const auto* id = leaf.as<ValueId>();
    if (id != nullptr && values.at(*id).isTensor())
      all_short &= is_short(values.at(*id).toTensor());
  });
  return all_short;
}

void Noise::disturb_result(const Statement& statement, const Values& values,
                           bool had_short_operands, const at::Tensor& result) {
  if (!result.is_floating_point() && !result.is_complex()) return;
  const Rounding rounding = statement.op->rounding;
  const bool is_approximate = rounding == Rounding::Approximate;
  if (is_approximate ||
      (rounding == Rounding::Relative && !(had_short_operands && is_short(result))))
    move(result, is_approximate, growth_of(statement, values));

  // Which zero a maximum or a sum yields is not promised, and 1 / x makes an infinity of it.
  if (probe_.number % 2 == 1 && !is_float8(from_aten(result.scalar_type()))) {
    const at::Tensor data = reals_of(result);
    data.copy_(data.neg().where(data.eq(0), data));
  }
  if (result.requires_grad() && !statement.writes() && rounding != Rounding::Never) {
    result.register_hook([this, is_approximate](const at::Tensor& gradient) {
      if (!gradient.defined() || (!is_approximate && is_short(gradient))) return gradient;
      at::Tensor moved = gradient.clone(c10::MemoryFormat::Contiguous);
      // An operand that was broadcast gets its sum.
      move(moved, is_approximate, growth_for(moved.numel()));
      return moved;
    });
  }
}

}  // namespace torchrift::builtin
