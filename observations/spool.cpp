#include "observations/spool.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <stdexcept>
#include <system_error>
#include <vector>

namespace torchrift {
namespace {

/// A process may have only so many mappings.
constexpr size_t kLeastMappedBytes = size_t{1} << 18;

}  // namespace

Spool::Spool(const std::filesystem::path& path)
    : file_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)) {
  unlink(path.c_str());
  struct stat status{};
  if (fstat(file_.number(), &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 0)
    size_ = status.st_size;
}

std::shared_ptr<const void> Spool::read(size_t offset, size_t bytes) const {
  if (offset > size_ || bytes > size_ - offset || offset % alignof(double) != 0)
    throw std::invalid_argument("values lie outside their file");
  if (bytes < kLeastMappedBytes) {
    const auto copy = std::make_shared<std::vector<double>>(bytes / sizeof(double) + 1);
    if (pread(file_.number(), copy->data(), bytes, static_cast<off_t>(offset)) < 0)
      throw std::system_error(errno, std::generic_category(), "reading a run's values");
    return {copy, copy->data()};
  }
  const size_t lead = offset % getpagesize();
  void* start = mmap(nullptr, lead + bytes, PROT_READ, MAP_PRIVATE, file_.number(),
                     static_cast<off_t>(offset - lead));
  if (start == MAP_FAILED)
    throw std::system_error(errno, std::generic_category(), "mapping a run's values");
  const std::shared_ptr<void> mapping(start, [=](void* address) { munmap(address, lead + bytes); });
  return {mapping, static_cast<const std::byte*>(start) + lead};
}

}  // namespace torchrift
