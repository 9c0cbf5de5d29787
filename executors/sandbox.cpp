#include "executors/sandbox.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <deque>
#include <map>
#include <set>

#include "executors/interpreter.h"
#include "support/error.h"
#include "support/files.h"
#include "support/pattern.h"
#include "support/text.h"

namespace torchrift {
namespace {

namespace fs = std::filesystem;

constexpr const char* kTemporaryBytes = "1073741824";
constexpr std::array kReplacedFolders{"/tmp", "/run", "/dev/shm"};
/// For each readable path: the entries that are looked at, and the mounts that they may add.
constexpr size_t kMostEntries = 4000;
constexpr size_t kMostParts = 500;
constexpr double kProbeSeconds = 60;

[[noreturn]] void refuse(const std::string& cause) {
  throw UserError(
      fmt::format("there is no sandbox for the script: {}. If you trust the script and all that "
                  "can be cut from it, pass --no-sandbox",
                  cause));
}

fs::path find_bubblewrap() {
  if (const char* chosen = std::getenv("TORCHRIFT_BWRAP")) {
    if (const auto path = find_program(chosen)) return *path;
    refuse(fmt::format("TORCHRIFT_BWRAP names '{}', which is not a program", chosen));
  }
  for (const fs::path& name : {fs::path(resolve_python("")).replace_filename("bwrap"), {"bwrap"}}) {
    if (const auto path = find_program(name)) return *path;
  }
  refuse("bubblewrap (bwrap) is not installed");
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

bool is_hidden(const fs::path& path) {
  return std::ranges::any_of(kReplacedFolders,
                             [&](const char* folder) { return is_within(path, folder); });
}

/// What must be put back into the replaced folders for some paths to lead where they do outside.
class View {
 public:
  /// Also follows the links in the path, the nearest first: a package beside a script can be one.
  void show(const fs::path& path) {
    // The sandbox makes its own under these names.
    static const Pattern kCaches("^torch(rift-|inductor_)");
    std::deque<fs::path> waiting{path};
    std::set<fs::path> seen;
    const size_t most_parts = parts_.size() + kMostParts;
    for (size_t entries = 0; !waiting.empty(); waiting.pop_front()) {
      const fs::path real = follow(waiting.front());
      if (real.empty() || !seen.insert(real).second) continue;
      // A replaced folder stays writable, so it is shown entry by entry.
      const bool is_replaced = std::ranges::count(kReplacedFolders, real) > 0;
      if (real == "/" || (is_replaced && seen.size() > 1)) continue;
      if (is_hidden(real) && !is_replaced) keep(real, {});
      std::error_code error;
      for (fs::directory_iterator entry(real, error), end;
           !error && entry != end && ++entries <= kMostEntries; entry.increment(error)) {
        std::error_code ignored;
        const bool is_loose = is_replaced && entry->is_regular_file(ignored);
        if (is_replaced && kCaches.occurs_in(entry->path().filename().native())) continue;
        if (is_loose || entry->is_symlink(ignored) || entry->is_directory(ignored))
          waiting.push_back(entry->path());
      }
      if (parts_.size() >= most_parts) return;
    }
  }

  [[nodiscard]] std::vector<std::string> options() const {
    std::vector<std::string> words;
    fs::path shown;
    for (const auto& [path, target] : parts_) {
      if (!shown.empty() && is_within(path, shown)) continue;
      shown = path;
      words.insert(words.end(), {target.empty() ? "--ro-bind-try" : "--symlink",
                                 target.empty() ? path : target, path});
    }
    return words;
  }

 private:
  void keep(const fs::path& path, const fs::path& target) {
    for (fs::path above = path; above.has_relative_path(); above = above.parent_path()) {
      if (parts_.contains(above)) return;
    }
    parts_[path] = target;
  }

  /// The path without links, or empty if it leads nowhere. Keeps the hidden links on the way.
  fs::path follow(const fs::path& path) {
    std::error_code error;
    if (!fs::exists(path, error)) return {};
    fs::path real;
    for (const fs::path& name : fs::absolute(path)) {
      if (name.empty() || name == ".") continue;
      const fs::path next = name == ".." ? real.parent_path() : real / name;
      const fs::path target = fs::read_symlink(next, error);
      if (!error && is_hidden(next)) keep(next, target);
      real = error ? next : follow(real / target);
      if (real.empty()) break;
    }
    return real;
  }

  /// With a link's target, or with nothing for a file or a folder.
  std::map<fs::path, fs::path> parts_;
};

}  // namespace

void require_sandbox() {
  const TemporaryFolder folder;
  Command probe = sandboxed({.arguments = {"/bin/sh", "-c", ":"}}, {}, {});
  probe.log = folder.path() / "log";
  const std::optional<ExitStatus> status = Process(probe).wait(kProbeSeconds);
  if (status && status->succeeded()) return;
  const std::string said = printable(last_line(read_tail(probe.log, 1000)));
  refuse("bubblewrap does not work here" + (said.empty() ? "" : fmt::format(" ({})", said)));
}

Command sandboxed(Command command, const std::vector<fs::path>& writable,
                  const std::vector<fs::path>& readable) {
  std::vector<std::string> words{find_bubblewrap()};
  const auto add = [&](std::initializer_list<std::string> more) {
    words.insert(words.end(), more);
  };
  add({"--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"});
  add({"--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"});
  for (const char* folder : kReplacedFolders) {
    if (fs::exists(folder)) add({"--size", kTemporaryBytes, "--tmpfs", folder});
  }
  const fs::path gate = shared_folder() / "torchrift-gate";
  View view;
  view.show(gate);
  for (const fs::path& path : readable) view.show(path);
  std::ranges::copy(view.options(), std::back_inserter(words));
  for (const fs::path& path : writable) add({"--bind", path, path});
  add({"--remount-ro", "/dev", "--as-pid-1", "--", gate});
  command.arguments.insert(command.arguments.begin(), words.begin(), words.end());
  return command;
}

}  // namespace torchrift
