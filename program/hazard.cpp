#include "program/hazard.h"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace torchrift {
namespace {

struct Row {
  Hazard hazard;
  std::string_view name;
  std::string_view reason;
};

constexpr auto kHazards = std::to_array<Row>({
    {Hazard::Ties, "ties", "indices of ties or of NaN"},
    {Hazard::DuplicateIndices, "duplicate-indices", "duplicate indices without accumulation"},
    {Hazard::Conversion, "conversion", "a cast out of range"},
    {Hazard::Division, "division", "integer division that may overflow"},
    {Hazard::IndexPastEmpty, "index-past-empty", "an index past an empty tensor"},
    {Hazard::Unsorted, "unsorted", "boundaries that are not sorted, or NaN"},
    {Hazard::Random, "random", "two random operators"},
    {Hazard::Dropout, "dropout", "a random mask"},
    {Hazard::RunningStatistics, "running-statistics",
     "batch statistics of one value, or in shared storage"},
    {Hazard::GroupOfOne, "group-of-one", "statistics of one value"},
    {Hazard::InstanceOfOne, "instance-of-one", "statistics of one value"},
    {Hazard::InfiniteWeight, "infinite-weight", "an infinity in a norm"},
    {Hazard::InfiniteBatch, "infinite-batch", "an infinity in a norm"},
    {Hazard::BatchedOut, "batched-out", "eager goes out of bounds"},
    {Hazard::ZeroStride, "zero-stride", "eager goes out of bounds"},
    {Hazard::Layout, "layout", "a storage whose layout a compiler may choose"},
    {Hazard::Unordered, "unordered", "the place of a NaN among sorted values"},
    {Hazard::NonFinite, "non-finite",
     "an iteration, a lookup or a factor of zero on what is not finite"},
    {Hazard::PartialProduct, "partial-product", "a product that overflows in some order"},
    {Hazard::Recurrence, "recurrence", "weights or a state that the kernel trusts to fit"},
    {Hazard::Channels, "channels", "weights or a state that the kernel trusts to fit"},
    {Hazard::Contract, "contract", "arguments that the kernel trusts to fit, or a random draw"},
    {Hazard::SelfOverlap, "self-overlap", "a write through a view that overlaps itself"},
    {Hazard::SourceOverlap, "source-overlap", "a write that overlaps its source"},
    {Hazard::LeafWrite, "leaf-write", "a write to a leaf that needs a gradient"},
    {Hazard::OutMismatch, "out-mismatch", "out= of another shape or dtype"},
    {Hazard::ScalarRange, "scalar-range", "a scalar outside the tensor's dtype"},
    {Hazard::ViewWithoutGrad, "view-without-grad", "a view made under no_grad"},
});

const Row& row_of(Hazard hazard) {
  const auto* row = std::ranges::find(kHazards, hazard, &Row::hazard);
  if (row == kHazards.end()) throw std::logic_error("a hazard has no row");
  return *row;
}

}  // namespace

std::string_view name_of(Hazard hazard) { return row_of(hazard).name; }

std::optional<Hazard> parse_hazard(std::string_view name) {
  const auto* row = std::ranges::find(kHazards, name, &Row::name);
  return row == kHazards.end() ? std::nullopt : std::optional(row->hazard);
}

std::string_view reason_of(Hazard hazard) { return row_of(hazard).reason; }

}  // namespace torchrift
