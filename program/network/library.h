#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "program/network/network.h"

/// Architectures of `transformers`, from tiny configurations with random weights.
namespace torchrift::network {

inline constexpr const char* kLibrary = "transformers";

struct Architecture {
  enum class Task : uint8_t { Causal, Masked, Seq2Seq, Vision };

  /// Its `model_type`.
  std::string_view name;
  Task task;
  /// Besides those of its task. `$width` and `$depth` are the source's.
  std::string_view settings;
  bool has_sdpa = true;
};

std::span<const Architecture> architectures();
/// Null for an unknown name.
const Architecture* find_architecture(std::string_view name);
/// The plainest first.
std::vector<std::string> attentions_of(const Architecture& architecture);

Interface interface_of_library(const Source& source);
/// The statements that make `model`.
std::vector<std::string> building_of_library(const Source& source);

}  // namespace torchrift::network
