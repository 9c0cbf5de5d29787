#pragma once

#include "corpus/records.h"
#include "subjects/subject.h"

namespace torchrift {

struct MeasuredExtent {
  Extent extent;
  double nominal_seconds = 0;
};

/// Runs variants of a finding's reduced program on its route. One that is not tried, or that fails
/// in another way, says nothing.
MeasuredExtent measure_extent(Worker& worker, const Subject& reduced, const Finding& finding);

}  // namespace torchrift
