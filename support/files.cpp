#include "support/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>

#include "support/error.h"

namespace torchrift {

namespace fs = std::filesystem;

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

namespace {

constexpr std::string_view kTemporaryPrefix = "torchrift-temporary-";

/// Holds no descriptor when another process has the folder.
Descriptor locked(const fs::path& folder) {
  Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  return flock(lock.number(), LOCK_EX | LOCK_NB) == 0 ? std::move(lock) : Descriptor();
}

void remove_abandoned(const fs::path& parent) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent, ignored)) {
    struct stat status{};
    // A new one is empty until it is locked.
    if (!entry.path().filename().string().starts_with(kTemporaryPrefix) ||
        lstat(entry.path().c_str(), &status) != 0 || status.st_uid != getuid() ||
        fs::is_empty(entry, ignored))
      continue;
    if (const Descriptor lock = locked(entry); lock.number() >= 0) fs::remove_all(entry, ignored);
  }
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  const char* variable = std::getenv("TMPDIR");
  const fs::path parent = fs::absolute(variable != nullptr && *variable != 0 ? variable : "/tmp");
  [[maybe_unused]] static const bool kIsSwept = (remove_abandoned(parent), true);
  std::string name = parent / fmt::format("{}XXXXXX", kTemporaryPrefix);
  if (mkdtemp(name.data()) == nullptr) {
    throw UserError(fmt::format("cannot create {}: {}", name, std::strerror(errno)));
  }
  path_ = name;
  lock_ = locked(path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string read_tail(const fs::path& path, size_t bytes) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  if (!file) return "";
  file.seekg(std::max<std::streamoff>(
      0, std::streamoff{file.tellg()} - static_cast<std::streamoff>(bytes)));
  return {std::istreambuf_iterator<char>(file), {}};
}

void write_file(const fs::path& path, std::string_view content) {
  std::ofstream file(path, std::ios::binary);
  file << content << std::flush;
  if (!file)
    throw UserError(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error)
    throw UserError(fmt::format("cannot create the folder {}: {}", path.string(), error.message()));
}

fs::path shared_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() /
         "share/torchrift";
}

}  // namespace torchrift
