#pragma once

#include <functional>
#include <optional>

#include "corpus/records.h"

namespace torchrift {

inline constexpr const char* kBad = "bad";
inline constexpr const char* kGood = "good";
inline constexpr const char* kNotTried = "not tried";

/// Over so many targets, the oldest first, each tried once at most. It looks for one that is bad,
/// at `hint` and then from the newest down, and halves its way to both ends of that stretch.
Bisection bisect(size_t count, std::optional<size_t> hint,
                 const std::function<Bisection::Try(size_t index)>& try_target);

}  // namespace torchrift
