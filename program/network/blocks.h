#pragma once

#include <span>
#include <string>
#include <string_view>

#include "program/network/network.h"

/// Architectures from `torch.nn` alone: a row of blocks, each of which keeps its input's width.
namespace torchrift::network {

struct Block {
  enum class Data : uint8_t { Sequence, Image };

  std::string_view name;
  Data data;
  /// Its constructor, in which `$width` is the number of features or channels.
  std::string_view build;
  /// The class that this needs, if any.
  std::string_view definition;
  /// It takes the mask of padded positions as a second argument.
  bool takes_padding = false;
  /// It keeps keys from call to call, so the batch cannot change.
  bool has_cache = false;
};

std::span<const Block> blocks();
/// Null for an unknown name.
const Block* find_block(std::string_view name);

Interface interface_of_blocks(const Source& source);
/// Defines the class `Model`.
std::string definitions_of_blocks(const Source& source);

}  // namespace torchrift::network
