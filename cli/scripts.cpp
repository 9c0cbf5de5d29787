#include "cli/scripts.h"

#include "check/preparation.h"
#include "cli/console.h"
#include "executors/interpreter.h"
#include "program/source/decoding.h"
#include "support/error.h"

namespace torchrift::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostLinks = 2000;

/// Links in `to` for the entries of `from` that it lacks.
void link_the_rest(const fs::path& from, const fs::path& to) {
  std::error_code ignored;
  size_t count = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(from, ignored)) {
    if (++count > kMostLinks) return;
    const fs::path link = to / entry.path().filename();
    if (fs::is_directory(link, ignored)) link_the_rest(entry, link);
    if (entry.path() != to) fs::create_symlink(entry, link, ignored);
  }
}

LoadedScript load(const Options& options, const std::string& text, const std::string& label,
                  const fs::path& path) {
  ScriptSettings settings{.python = options.campaign.python,
                          .arguments = options.script.arguments,
                          .is_sandboxed = options.campaign.is_sandboxed,
                          .seconds = options.script.timeout_seconds,
                          .memory_bytes = options.campaign.memory_mib << 20};
  std::error_code not_a_file;
  if (fs::is_regular_file(path, not_a_file) && !path.string().starts_with("/dev/")) {
    settings.folder = fs::canonical(path).parent_path();
    if (path.extension() == ".py") settings.name = path.filename();
  }
  LoadedScript script{.worker = std::make_unique<ScriptWorker>(settings)};
  source::Reading reading = source::read_report(
      text, label, [&](auto& candidate) { return script.worker->parse(candidate); });
  if (options.script.moves_to_cpu) {
    reading.script = source::moved_to_cpu(reading.script);
    for (auto& [name, content] : reading.files) {
      if (name.ends_with(".py")) content = source::moved_to_cpu(content);
    }
  }
  const source::Parse parsed = script.worker->parse(reading.script);
  if (!parsed.module) throw UserError(label + " cannot be moved to the CPU: " + parsed.message);
  if (!reading.files.empty()) {
    script.folder = std::make_unique<TemporaryFolder>();
    for (const auto& [name, content] : reading.files) {
      make_folder((script.folder->path() / name).parent_path());
      write_file(script.folder->path() / name, content);
    }
    link_the_rest(script.worker->settings().folder, script.folder->path());
    settings.folder = script.folder->path();
    script.worker.reset();  // first, so that the next has its warm scratch folder
    script.worker = std::make_unique<ScriptWorker>(settings);
  }
  script.worker->set_environment(scripts::environment_of(*parsed.module));
  script.text = std::move(reading.script);
  script.notes = std::move(reading.notes);
  for (const std::string& note : script.notes) StatusLine().say("note: " + note);
  return script;
}

}  // namespace

LoadedScript load_script(const Options& options) {
  const std::string& path = options.id.value();
  const std::string label = path == "-" ? "standard input" : path;
  const std::string text =
      source::decode(source::read_bytes(path), label, resolve_python(options.campaign.python));
  return load(options, text, label, path == "-" ? "" : path);
}

LoadedScript load_script(const Options& options, const std::string& text) {
  return load(options, text, "the finding's script", "");
}

bool names_a_file(const std::string& argument) {
  std::error_code ignored;
  return argument == "-" || argument.find_first_of("./") != std::string::npos ||
         fs::is_regular_file(argument, ignored);
}

}  // namespace torchrift::cli
