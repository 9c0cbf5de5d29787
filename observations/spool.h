#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>

#include "support/files.h"

namespace torchrift {

/// The file in which a run has left its values. Only the parts in use take memory.
class Spool {
 public:
  /// Takes the file's name away, so that no later run can change it. Anything but a plain file
  /// counts as an empty one.
  explicit Spool(const std::filesystem::path& path);

  /// Throws std::invalid_argument for a range outside the file.
  [[nodiscard]] std::shared_ptr<const void> read(size_t offset, size_t bytes) const;

 private:
  Descriptor file_;
  size_t size_ = 0;
};

}  // namespace torchrift
