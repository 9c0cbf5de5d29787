#include "executors/scratch.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "support/error.h"

namespace torchrift {

namespace fs = std::filesystem;

fs::path cache_home() {
  for (const auto& [variable, suffix] : {std::pair{"XDG_CACHE_HOME", ""}, {"HOME", ".cache"}}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != 0) return fs::absolute(value) / suffix;
  }
  throw UserError(
      "neither XDG_CACHE_HOME nor HOME is set, so there is no folder for compile caches");
}

Scratch::Scratch(const char* pool, int64_t capacity) : capacity_(capacity) {
  const fs::path parent = cache_home() / "torchrift" / pool;
  make_folder(parent);
  for (int slot = 0; path_.empty(); ++slot) {
    const fs::path lock = parent / fmt::format("{}.lock", slot);
    lock_ = Descriptor(open(lock.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644));
    if (lock_.number() >= 0 && flock(lock_.number(), LOCK_EX | LOCK_NB) == 0) {
      path_ = parent / std::to_string(slot);
    } else if (errno != EWOULDBLOCK) {
      throw UserError(fmt::format("cannot lock {}: {}", lock.string(), std::strerror(errno)));
    }
  }
  make_folder(path_);
}

bool Scratch::is_full() const {
  uintmax_t total = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(path_, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code not_a_file;
    const uintmax_t size = entry->file_size(not_a_file);
    if (!not_a_file) total += size;
  }
  return std::cmp_greater(total, capacity_);
}

void Scratch::clear() const {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  make_folder(path_);
}

void Scratch::forget_graphs() const {
  std::error_code ignored;
  for (const char* name : {"fxgraph", "aotautograd"})
    fs::remove_all(compile_cache() / name, ignored);
}

}  // namespace torchrift
