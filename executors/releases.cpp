#include "executors/releases.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <thread>

#include "executors/scratch.h"
#include "support/channel.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/pattern.h"
#include "support/process.h"
#include "support/text.h"
#include "support/version.h"

namespace torchrift::releases {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr const char* kComplete = ".complete";
constexpr size_t kLargestLog = size_t{64} << 20;

fs::path folder() { return cache_home() / "torchrift" / "targets"; }

fs::path package_manager() {
  const char* own = std::getenv("MAMBA_EXE");
  for (const char* name : {"micromamba", own == nullptr ? "mamba" : own, "mamba", "conda"}) {
    if (const auto path = find_program(name)) return *path;
  }
  throw UserError("installing a release needs micromamba, mamba or conda on the path");
}

/// Returns what it has printed.
std::string manage(Words words, const std::string& purpose, const Progress& progress) {
  const TemporaryFolder temporary;
  words.insert(words.begin(), package_manager());
  words.insert(words.end(), {"--override-channels", "--channel", "conda-forge"});
  const Command command{.arguments = words, .log = temporary.path() / "log"};
  Process process(command);
  const double started = now();
  std::optional<ExitStatus> status;
  while (!(status = process.wait(1)))
    progress(fmt::format("{}: {:.0f} s", purpose, now() - started));
  std::string output = read_tail(command.log, kLargestLog);
  if (status->succeeded()) return output;
  static const Pattern kUnknown(
      "pytorch.*does not exist|PackagesNotFoundError|nothing provides requested");
  static const Pattern kOffline(
      "Download error|CondaHTTPError|Could ?n.t (resolve|connect)|not loaded");
  std::string cause = shorten(printable(last_line(output)), 200);
  if (kUnknown.occurs_in(output)) cause = "conda-forge has no such build for the CPU";
  if (kOffline.occurs_in(output)) cause = "conda-forge cannot be reached";
  throw UserError(fmt::format("{} has failed: {}", purpose, cause));
}

/// Dynamo follows each Python a few releases late, and old builds do not bound what they need.
Words packages_for(const std::string& version) {
  Words packages{fmt::format("pytorch={}=cpu*", version), "gxx", "pyro-ppl"};
  const char* too_new = "3.14";
  if (is_older(version, "2.9")) too_new = "3.13";
  if (is_older(version, "2.6")) too_new = "3.12";
  if (is_older(version, "2.1")) too_new = "3.11";
  packages.push_back(fmt::format("python>=3.9,<{}", too_new));
  if (is_older(version, "2.3")) packages.insert(packages.end(), {"numpy<2", "setuptools<70"});
  return packages;
}

/// Another torchrift may be installing the same release.
Descriptor lock(const std::string& version, const Progress& progress) {
  make_folder(folder());
  Descriptor held(
      open((folder() / ("." + version + ".lock")).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644));
  while (flock(held.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    progress("waiting for another torchrift that installs PyTorch " + version);
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }
  return held;
}

void require_version(const std::string& version) {
  if (!is_version(version) || is_older(version, "2.0"))
    throw UserError(fmt::format("'{}' is no version of PyTorch 2, such as 2.8.0", version));
}

}  // namespace

bool is_version(const std::string& text) {
  static const Pattern kVersion(R"(\d{1,3}\.\d{1,3}(\.\d{1,3})?)");
  return kVersion.match(text).has_value();
}

std::string python_of(const std::string& version, const Progress& progress) {
  require_version(version);
  const fs::path prefix = folder() / version;
  if (fs::exists(prefix / kComplete)) return prefix / "bin/python";
  const Descriptor held = lock(version, progress);
  if (fs::exists(prefix / kComplete)) return prefix / "bin/python";
  std::error_code ignored;
  fs::remove_all(prefix, ignored);
  Words words{"create", "--yes", "--prefix", prefix};
  std::ranges::copy(packages_for(version), std::back_inserter(words));
  try {
    manage(words, "installing PyTorch " + version, progress);
    write_file(prefix / kComplete, "");
  } catch (const UserError&) {
    fs::remove_all(prefix, ignored);
    throw;
  }
  return prefix / "bin/python";
}

std::vector<std::string> available(const Progress& progress) {
  // The managers print different JSON, but all name a package's file.
  static const Pattern kFile(R"(pytorch-(\d+\.\d+\.\d+)-cpu)");
  std::map<std::array<int, 2>, std::string> by_series;
  for (const Pattern::Groups& file : kFile.search_all(
           manage({"search", "--json", "pytorch>=2"}, "listing the releases", progress))) {
    const std::array<int, 3> numbers = numbers_of_version(file[1]);
    std::string& last = by_series[{numbers[0], numbers[1]}];
    if (is_older(last, file[1])) last = file[1];
  }
  std::vector<std::string> versions;
  for (const auto& [series, version] : by_series) {
    if (series[0] >= 2) versions.push_back(version);
  }
  if (versions.empty()) throw UserError("conda-forge lists no release of PyTorch; give --targets");
  return versions;
}

std::vector<Installed> installed() {
  std::vector<Installed> all;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder(), ignored)) {
    if (fs::exists(entry.path() / kComplete, ignored))
      all.push_back({entry.path().filename(), entry.path() / "bin/python"});
  }
  std::ranges::sort(all, is_older, &Installed::version);
  return all;
}

void remove(const std::string& version) {
  require_version(version);
  const fs::path prefix = folder() / version;
  if (!fs::exists(prefix))
    throw UserError(
        fmt::format("PyTorch {} is not installed; `targets` lists those that are", version));
  const Descriptor held = lock(version, [](const std::string&) {});
  std::error_code error;
  fs::remove(prefix / kComplete, error);
  fs::remove_all(prefix, error);
  if (error) throw UserError(fmt::format("cannot remove {}: {}", prefix.string(), error.message()));
}

}  // namespace torchrift::releases
