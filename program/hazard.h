#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace torchrift {

/// A circumstance in which PyTorch does not specify a result, so that no route can be blamed for
/// it. An executor checks each on the values.
enum class Hazard : uint8_t {
  // Of the operators whose entries name them.
  Ties,
  DuplicateIndices,
  Conversion,
  Division,
  IndexPastEmpty,
  Unsorted,
  Random,
  Dropout,
  RunningStatistics,
  GroupOfOne,
  InstanceOfOne,
  InfiniteWeight,
  InfiniteBatch,
  BatchedOut,
  ZeroStride,
  Layout,
  Unordered,
  NonFinite,
  PartialProduct,
  Recurrence,
  Channels,
  Contract,
  // Of any statement, by its form or its operator's category. No entry names them.
  SelfOverlap,
  SourceOverlap,
  LeafWrite,
  OutMismatch,
  ScalarRange,
  ViewWithoutGrad,
};

/// Such as "duplicate-indices". Stable, since other processes report a hazard by it.
std::string_view name_of(Hazard hazard);
/// Empty when no hazard has this name.
std::optional<Hazard> parse_hazard(std::string_view name);

/// In words, for a skip. Several hazards may share them.
std::string_view reason_of(Hazard hazard);

}  // namespace torchrift
