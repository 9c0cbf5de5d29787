#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace torchrift {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int number() const { return number_; }

 private:
  int number_;
};

/// A new, empty folder that is removed with this object. The first also removes those that
/// killed processes have left.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  Descriptor lock_;
};

/// The last `bytes` of a file; empty when it cannot be read.
std::string read_tail(const std::filesystem::path& path, size_t bytes);

/// These throw UserError, naming the path and the cause.
void write_file(const std::filesystem::path& path, std::string_view content);
void make_folder(const std::filesystem::path& path);

/// The data that comes with the binary.
std::filesystem::path shared_folder();

}  // namespace torchrift
