#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace torchrift {

/// The words that stand for a `torch.memory_format` as an argument, in the order of ATen's numbers.
inline constexpr auto kMemoryFormats = std::to_array<std::string_view>(
    {"contiguous_format", "preserve_format", "channels_last", "channels_last_3d"});

inline bool is_memory_format(std::string_view word) {
  return std::ranges::count(kMemoryFormats, word) > 0;
}

}  // namespace torchrift
