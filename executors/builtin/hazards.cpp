#include "executors/builtin/hazards.h"

#include <c10/core/GradMode.h>

#include <algorithm>
#include <cmath>

#include "executors/builtin/contracts.h"
#include "program/operator.h"

namespace torchrift::builtin {
namespace {

/// Undefined when the argument is no tensor.
at::Tensor tensor_of(const Argument& argument, const Values& values) {
  const auto* id = argument.as<ValueId>();
  return id != nullptr && values.at(*id).isTensor() ? values.at(*id).toTensor() : at::Tensor();
}

std::optional<double> number_of(const Argument& argument, const Values& values) {
  const auto* id = argument.as<ValueId>();
  if (id != nullptr && values.at(*id).isScalar()) return values.at(*id).toScalar().toDouble();
  return argument.number();
}

std::vector<at::Tensor> tensors_of(const Statement& statement, const Values& values) {
  std::vector<at::Tensor> tensors;
  for (const ValueId id : operands_of(statement)) {
    if (values.at(id).isTensor()) tensors.push_back(values.at(id).toTensor());
  }
  return tensors;
}

bool any(const at::Tensor& mask) { return mask.any().item<bool>(); }

/// Where the elements lie in the storage, ascending.
std::vector<int64_t> offsets_of(const at::Tensor& tensor) {
  if (tensor.numel() == 0) return {};
  std::vector<int64_t> offsets{tensor.storage_offset()};
  for (int64_t dim = 0; dim < tensor.dim(); ++dim) {
    const size_t count = offsets.size();
    for (int64_t step = 1; step < tensor.size(dim); ++step) {
      for (size_t i = 0; i < count; ++i) offsets.push_back(offsets[i] + step * tensor.stride(dim));
    }
  }
  std::ranges::sort(offsets);
  return offsets;
}

/// Then the result depends on the order in which the kernel visits elements.
bool reads_what_it_writes(const Statement& statement, const Values& values) {
  const at::Tensor destination = values.at(statement.destination()).toTensor();
  std::vector<at::Tensor> sources = tensors_of(statement, values);
  sources.erase(std::ranges::find_if(
      sources, [&](const at::Tensor& source) { return source.is_same(destination); }));
  const bool is_elementwise =
      statement.op->category == Category::Pointwise || statement.op->category == Category::Cast;
  return std::ranges::any_of(sources, [&](const at::Tensor& source) {
    if (!source.is_alias_of(destination) || (is_elementwise && source.is_set_to(destination)))
      return false;
    const std::vector<int64_t> written = offsets_of(destination);
    return std::ranges::any_of(offsets_of(source), [&](int64_t offset) {
      return std::ranges::binary_search(written, offset);
    });
  });
}

bool has_repeats(const at::Tensor& tensor, const Argument* dim) {
  if (tensor.numel() < 2) return false;
  const auto* along = dim == nullptr ? nullptr : dim->as<int64_t>();
  const at::Tensor lines =
      along == nullptr ? tensor.detach().flatten() : tensor.detach().movedim(*along, -1);
  const at::Tensor sorted = std::get<0>(lines.sort(-1));
  return any(sorted.slice(-1, 1).eq(sorted.slice(-1, 0, -1)));
}

/// Ties matter to an index, and to a gradient, which follows the index.
bool has_ties(const Statement& statement, const at::Tensor& subject) {
  const bool yields_indices = statement.op->category == Category::Reduction ? statement.element != 0
                                                                            : statement.element > 0;
  if (!yields_indices && !subject.requires_grad()) return false;
  return any(subject.isnan()) || has_repeats(subject, statement.keyword("dim"));
}

bool has_duplicate_indices(const Statement& statement, const Values& values) {
  const Argument* accumulate = statement.keyword("accumulate");
  if (accumulate != nullptr && *accumulate == true) return false;
  // Either (self, [indices], source) or (self, dim, index, source).
  const Argument& second = statement.arguments.at(1);
  const List* list = second.as<List>();
  bool has_indices = false;
  for (const Argument& item : list != nullptr ? *list : List(1, statement.arguments.at(2))) {
    const at::Tensor index = tensor_of(item, values);
    if (!index.defined() || index.scalar_type() == c10::kBool) continue;
    has_indices = true;
    const bool mixes_signs = any(index.lt(0)) && any(index.ge(0));
    if (!mixes_signs && !has_repeats(index, list == nullptr && index.dim() > 1 ? &second : nullptr))
      return false;
  }
  return has_indices;
}

/// With nothing to read or write, some of eager's kernels return before they check an index.
bool indexes_past_an_empty_tensor(const Statement& statement, const at::Tensor& subject,
                                  const Values& values) {
  if (statement.arguments.size() < 2 || !subject.defined() || subject.numel() > 0) return false;
  const auto is_past = [&](const Argument& argument, int64_t dim) {
    const at::Tensor index = tensor_of(argument, values);
    return index.defined() && index.scalar_type() == c10::kLong &&
           any(index.ge(subject.size(dim)).logical_or(index.lt(-subject.size(dim))));
  };
  // One of (self, [indices], ...), (self, dim, index, ...) and (self, index, ...).
  const Argument& second = statement.arguments[1];
  if (const auto* dim = second.as<int64_t>())
    return statement.arguments.size() > 2 && is_past(statement.arguments[2], *dim);
  int64_t dim = 0;
  return std::ranges::any_of(second.as<List>() != nullptr ? *second.as<List>() : List(1, second),
                             [&](const Argument& item) { return is_past(item, dim++); });
}

bool is_within(double value, DType dtype) {
  return value >= limits_of(dtype).lowest && value <= limits_of(dtype).highest;
}

/// The dtype that a converting operator converts to.
DType conversion_target(const Statement& statement, const Values& values) {
  std::optional<DType> named;
  for_each_leaf(statement, [&](const Argument& leaf) {
    if (const auto* dtype = leaf.as<DType>()) named = *dtype;
  });
  if (named) return *named;
  const std::vector<at::Tensor> tensors = tensors_of(statement, values);
  if (tensors.empty()) return DType::Float32;
  const bool follows_other = statement.op->category == Category::Cast && !statement.writes();
  return from_aten((follows_other ? tensors.back() : tensors.front()).scalar_type());
}

bool converts_out_of_range(const Statement& statement, const Values& values) {
  const DType target = conversion_target(statement, values);
  if (!is_integer(target) && !is_float8(target)) return false;
  const bool ends_in_fill = statement.op->category != Category::Reduction;
  for (const Argument* fill :
       {ends_in_fill ? &statement.arguments.back() : nullptr, statement.keyword("value")}) {
    if (fill != nullptr && !is_within(number_of(*fill, values).value_or(0), target)) return true;
  }
  return std::ranges::any_of(tensors_of(statement, values), [&](const at::Tensor& tensor) {
    if (tensor.is_complex()) return true;
    if (!(tensor.is_floating_point() || is_float8(target)) || tensor.numel() == 0) return false;
    const at::Tensor reals = tensor.detach().to(c10::kDouble);
    return !is_within(reals.min().item<double>(), target) ||
           !is_within(reals.max().item<double>(), target);
  });
}

/// As in `uint8_tensor > -1`: whether the scalar wraps varies between eager's own operators.
bool scalar_exceeds_dtype(const Statement& statement, const Values& values) {
  std::vector<DType> dtypes;
  for (const at::Tensor& tensor : tensors_of(statement, values))
    dtypes.push_back(from_aten(tensor.scalar_type()));
  if (std::ranges::any_of(dtypes, is_float) || std::ranges::any_of(dtypes, is_complex))
    return false;
  bool exceeds = false;
  for_each_leaf(statement, [&](const Argument& leaf) {
    const double number = number_of(leaf, values).value_or(0);
    exceeds |= std::ranges::any_of(
        dtypes, [&](DType dtype) { return is_integer(dtype) && !is_within(number, dtype); });
  });
  return exceeds;
}

/// The lowest integer divided by -1 traps, in eager too.
bool may_overflow_division(const at::Tensor& dividend) {
  const DType dtype = from_aten(dividend.scalar_type());
  return is_integer(dtype) && limits_of(dtype).lowest < 0 &&
         any(dividend.eq(static_cast<int64_t>(limits_of(dtype).lowest)));
}

/// Batch norm's running statistics are written to behind autograd's back.
bool has_odd_statistics(const Statement& statement, const Values& values) {
  const std::vector<at::Tensor> tensors = tensors_of(statement, values);
  if (tensors.at(0).numel() <= tensors[0].size(1)) return true;
  return std::ranges::any_of(std::array{3, 4}, [&](int position) {
    const at::Tensor statistic = tensor_of(statement.arguments.at(position), values);
    return !statistic.defined() || !statistic.is_contiguous() || statistic.requires_grad() ||
           std::ranges::count_if(
               tensors, [&](const at::Tensor& other) { return other.is_alias_of(statistic); }) > 1;
  });
}

bool has_infinity(const Argument* argument, const Values& values) {
  const at::Tensor tensor = argument == nullptr ? at::Tensor() : tensor_of(*argument, values);
  return tensor.defined() && any(tensor.isinf());
}

/// Eager folds a weight into `x * scale + shift`, where an infinity meets its negative, and the
/// documented formula gives no NaN. The weight is a keyword, or follows the subject.
bool has_infinite_weight(const Statement& statement, const Values& values) {
  return has_infinity(statement.keyword("weight"), values) ||
         has_infinity(&statement.arguments.at(1), values);
}

/// A batch's mean is infinite or NaN by how it is summed.
bool trains_on_an_infinity(const Statement& statement, const Values& values) {
  const bool is_training = number_of(statement.arguments.at(5), values) != 0;
  return is_training && has_infinity(&statement.arguments.at(0), values);
}

/// `tril` and `triu` step through the matrices of `out=` by one stride, and so write out of bounds.
bool writes_out_of_bounds(const Statement& statement, const Values& values) {
  if (statement.form != Form::Out) return false;
  const at::Tensor out = tensor_of(statement.destination(), values);
  return out.dim() > 3 && (!out.is_contiguous() || out.size(-3) == 1);
}

bool has_unsorted_boundaries(const Statement& statement, const Values& values) {
  const std::vector<at::Tensor> tensors = tensors_of(statement, values);
  const at::Tensor boundaries =
      tensor_of(statement.arguments.at(statement.op->sorted_argument), values);
  if (!boundaries.defined()) return false;
  return boundaries.dim() == 0 || any(boundaries.slice(-1, 1).lt(boundaries.slice(-1, 0, -1))) ||
         std::ranges::any_of(tensors, [](const at::Tensor& tensor) { return any(tensor.isnan()); });
}

/// Autograd forbids it, and eager forgets to check for operators without a derivative.
bool writes_to_a_leaf(const Statement& statement, const Values& values) {
  if (!statement.writes() || !c10::GradMode::is_enabled()) return false;
  const at::Tensor written = tensor_of(statement.destination(), values);
  return written.defined() && written.requires_grad() &&
         (written.is_view() ? written._base().is_leaf() : written.is_leaf());
}

/// Only then do eager's strides follow from the shape.
bool fills_its_storage(const at::Tensor& tensor) {
  return tensor.is_contiguous() && tensor.nbytes() == tensor.storage().nbytes();
}

bool has_non_finite(const Statement& statement, const Values& values) {
  return std::ranges::any_of(tensors_of(statement, values), [](const at::Tensor& tensor) {
    return any(tensor.isfinite().logical_not());
  });
}

/// BLAS may skip such a product, so whether its NaN shows depends on the dtype and the size.
bool scales_a_product_by_zero(const Statement& statement, const Values& values) {
  const Argument* alpha = statement.keyword("alpha");
  return statement.op->category == Category::Matmul && alpha != nullptr &&
         number_of(*alpha, values) == 0;
}

/// Threads and scans multiply parts first. An infinite part stays so, or is NaN beside a zero.
bool overflows_in_some_order(const Statement& statement, const at::Tensor& subject) {
  const Argument* named = statement.keyword("dtype");
  const DType dtype = named != nullptr && named->as<DType>() != nullptr
                          ? *named->as<DType>()
                          : from_aten(subject.scalar_type());
  if (!(is_float(dtype) || is_complex(dtype)) || subject.numel() < 3) return false;
  const Argument* dim = statement.keyword("dim");
  const auto* along = dim == nullptr ? nullptr : dim->as<int64_t>();
  at::Tensor logs = subject.detach().to(c10::kComplexDouble).abs().log();
  logs = along == nullptr ? logs.flatten() : logs.movedim(*along, -1);
  const at::Tensor rise = logs.nan_to_num(0, 0, 0).clamp_min(0).sum(-1);
  // Kernels multiply half precision in float32.
  const bool is_double = c10::toRealValueType(to_aten(dtype)) == c10::kDouble;
  const double most = std::log(limits_of(is_double ? DType::Float64 : DType::Float32).highest);
  return any(rise.gt(most).logical_and(logs.lt(0).any(-1)));
}

/// `torch.nn` checks these shapes, and the kernels of recurrent networks do not.
bool misfits_recurrence(const Statement& statement, const Values& values) {
  const std::vector<at::Tensor> tensors = tensors_of(statement, values);
  const int64_t weights = std::ssize(std::get<List>(statement.arguments.at(2).content));
  const at::Tensor& input = tensors.at(0);
  const at::Tensor& state = tensors.at(1);
  if (input.dim() != 3 || input.numel() == 0 || state.dim() != 3 ||
      state.size(1) != input.size(0) || weights != 4 * state.size(0) ||
      statement.arguments.at(3) != true || statement.arguments.at(8) != true ||
      statement.arguments.at(4) != 1 || statement.arguments.at(5) != 0.0 ||
      statement.arguments.at(7) != (state.size(0) == 2) ||
      tensors.end()[-weights - 1].sizes() != state.sizes())
    return true;
  const std::string& name = statement.op->name;
  const int64_t rows = state.size(2) * (name == "lstm" ? 4 : (name == "gru" ? 3 : 1));
  const std::array<Shape, 4> shapes{
      Shape{rows, input.size(2)}, {rows, state.size(2)}, {rows}, {rows}};
  for (int64_t i = 0; i < weights; ++i) {
    if (tensors.end()[i - weights].sizes() != shapes.at(i % 4)) return true;
  }
  return false;
}

/// `batch_norm` checks this, and `native_batch_norm` does not.
bool misfits_channels(const Statement& statement, const at::Tensor& subject, const Values& values) {
  return statement.arguments.at(5) != true ||
         std::ranges::any_of(std::array{1, 2}, [&](int position) {
           return tensor_of(statement.arguments.at(position), values).sizes() !=
                  Shape{subject.size(1)};
         });
}

bool drops_at_random(const Statement& statement, const Values& values) {
  const double chance = number_of(statement.arguments.at(1), values).value_or(0);
  return chance > 0 && chance < 1 && number_of(statement.arguments.at(2), values) != 0;
}

}  // namespace

std::optional<Hazard> find_hazard(const Statement& statement, const Values& values) {
  using enum Hazard;
  const Operator& op = *statement.op;
  const at::Tensor subject = tensor_of(statement.arguments.at(0), values);
  if (statement.writes() && reads_what_it_writes(statement, values)) return SourceOverlap;
  if (writes_to_a_leaf(statement, values)) return LeafWrite;
  if (op.category == Category::Pointwise && scalar_exceeds_dtype(statement, values))
    return ScalarRange;
  if (op.has(Contract) && !keeps_contract(statement, values)) return Contract;
  if (op.has(IndexPastEmpty) && indexes_past_an_empty_tensor(statement, subject, values))
    return IndexPastEmpty;
  if (op.has(Ties) && has_ties(statement, subject)) return Ties;
  if (op.has(DuplicateIndices) && has_duplicate_indices(statement, values)) return DuplicateIndices;
  if (op.has(Conversion) && converts_out_of_range(statement, values)) return Conversion;
  if (op.has(Division) && may_overflow_division(subject)) return Division;
  if (op.has(Unsorted) && has_unsorted_boundaries(statement, values)) return Unsorted;
  if (op.has(RunningStatistics) && has_odd_statistics(statement, values)) return RunningStatistics;
  // Eager scales the value and its mean apart, by one over the root of epsilon.
  if (op.has(GroupOfOne) && subject.dim() > 0 && subject.numel() > 0 &&
      statement.arguments.at(1) == subject.numel() / subject.size(0))
    return GroupOfOne;
  if (op.has(InstanceOfOne) && subject.numel() <= subject.size(0) * subject.size(1))
    return InstanceOfOne;
  if (op.has(InfiniteWeight) && has_infinite_weight(statement, values)) return InfiniteWeight;
  if (op.has(InfiniteBatch) && trains_on_an_infinity(statement, values)) return InfiniteBatch;
  if (op.has(BatchedOut) && writes_out_of_bounds(statement, values)) return BatchedOut;
  // `median` takes a stride of 0 for 1, and so reads out of bounds.
  if (op.has(ZeroStride) && overlaps_itself(subject)) return ZeroStride;
  if (op.has(Layout) && !fills_its_storage(subject)) return Layout;
  if (op.has(Unordered) && any(subject.isnan())) return Unordered;
  if ((op.has(NonFinite) || scales_a_product_by_zero(statement, values)) &&
      has_non_finite(statement, values))
    return NonFinite;
  if (op.has(PartialProduct) && overflows_in_some_order(statement, subject)) return PartialProduct;
  if (op.has(Channels) && misfits_channels(statement, subject, values)) return Channels;
  if (op.has(Recurrence) && misfits_recurrence(statement, values)) return Recurrence;
  // A contract says for itself when a draw cannot matter.
  if (op.has(Dropout) && !op.has(Contract) && drops_at_random(statement, values)) return Dropout;
  // Such a view claims to require a gradient, and has no way to pass one on.
  const bool may_view =
      op.category == Category::View || op.category == Category::Cast || op.has(Dropout);
  const bool views_a_gradient =
      subject.defined()
          ? subject.requires_grad()
          : std::ranges::any_of(tensors_of(statement, values), &at::Tensor::requires_grad);
  if (may_view && !c10::GradMode::is_enabled() && views_a_gradient &&
      (!statement.writes() || op.category == Category::View))
    return ViewWithoutGrad;
  return std::nullopt;
}

bool overlaps_itself(const at::Tensor& tensor) {
  if (tensor.is_non_overlapping_and_dense()) return false;
  const std::vector<int64_t> offsets = offsets_of(tensor);
  return std::ranges::adjacent_find(offsets) != offsets.end();
}

}  // namespace torchrift::builtin
