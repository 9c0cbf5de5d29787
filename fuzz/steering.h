#pragma once

#include <string>
#include <vector>

#include "corpus/records.h"
#include "subjects/subject.h"

namespace torchrift {

/// A cause that keeps coming back.
struct Avoided {
  Essentials essentials;
  /// The first that shows it.
  std::string stage;
  /// As in `Finding`.
  std::vector<std::pair<std::string, std::string>> stages;
  int64_t cases = 0;
};

/// The program without what lies inside the extents of the causes that the route shows, so that
/// they cost no more time and hide nothing. Null when it has none of that. Now and then it is left
/// whole: another bug may need the same parts.
SubjectPtr steered_away(const Subject& program, const Route& route,
                        const std::vector<Avoided>& causes);

}  // namespace torchrift
