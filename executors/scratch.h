#pragma once

#include <filesystem>

#include "support/files.h"

namespace torchrift {

/// `$XDG_CACHE_HOME`, or its default.
std::filesystem::path cache_home();

/// A folder that one worker has to itself, for its log, temporary files and Inductor's cache. It
/// outlives the worker, since Inductor takes half a minute to fill an empty one.
class Scratch {
 public:
  static constexpr int64_t kDefaultCapacity = int64_t{1} << 30;

  /// Locks the first free folder under `$XDG_CACHE_HOME/torchrift/POOL`.
  explicit Scratch(const char* pool, int64_t capacity = kDefaultCapacity);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path compile_cache() const { return path_ / "inductor"; }

  /// No other worker on this machine has the same, so it may choose among GPUs.
  [[nodiscard]] int number() const { return std::stoi(path_.filename().string()); }

  [[nodiscard]] bool is_full() const;
  void clear() const;
  /// Forgets compiled graphs, which can hide or fake a fault. Kernels, keyed by source, stay.
  void forget_graphs() const;

 private:
  std::filesystem::path path_;
  int64_t capacity_;
  Descriptor lock_;
};

}  // namespace torchrift
