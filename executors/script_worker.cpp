#include "executors/script_worker.h"

#include <fmt/format.h>

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <sstream>

#include "executors/interpreter.h"
#include "executors/sandbox.h"
#include "observations/wire.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/text.h"
#include "trial/instruments.h"

namespace torchrift {

// NOLINTBEGIN(misc-use-anonymous-namespace): the JSON library finds them beside the type.
namespace source {

static void from_json(const Json& json, Node& node) {
  node = {json.at(0), json.at(1), json.at(2), json.at(3), json.at(4), json.at(5)};
  for (const auto& [name, children] : json.at(6).items())
    node.fields[name] = children.get<std::vector<Node>>();
}

static void to_json(Json& json, const Node& node) {
  Json fields = Json::object();
  for (const auto& [name, children] : node.fields) fields[name] = children;
  json = Json::array({node.type, node.text, std::move(fields)});
}

static void from_json(const Json& json, Notes& notes) {
  notes.ran = json.value("ran", std::set<int>{});
  for (const Json& note : json.value("nodes", Json::array())) {
    notes.nodes[note.at("id")] = {note.at("values"),         note.at("is_tensor"),
                                  note.at("varies"),         note.value("callee", 0),
                                  note.value("binding", ""), note.value("is_compiled", false)};
  }
}

}  // namespace source

static void from_json(const Json& json, ScriptTest& test) {
  test = {json.at("name"), json.at("call")};
}
// NOLINTEND(misc-use-anonymous-namespace)

namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

/// For imports and warming up, and for a server that enforces a run's limit to say so.
constexpr double kServerSeconds = 600;
constexpr size_t kLogTail = 4000;
constexpr size_t kMostLinks = 2000;

ScriptRun read_reply(const Json& reply, const fs::path& spool) {
  const Json place = reply.value("place", Json::object());
  ScriptRun run{read_run(reply, std::make_shared<Spool>(spool)),
                {place.value("file", ""), place.value("line", 0), place.value("text", "")},
                reply.value("stages", Texts{}),
                reply.value("warnings", Texts{}),
                reply.at("seconds")};
  run.cut_outs = reply.value("cut_outs", Texts{});
  run.operators = reply.value("operators", Texts{});
  run.notes = reply.value("notes", source::Notes{});
  run.tests = reply.value("tests", std::vector<ScriptTest>{});
  run.libraries = reply.value("libraries", Texts{});
  run.facts = reply.value("facts", Json());
  run.uses_flows = reply.value("uses_flows", false);
  explain_hazards(run);
  // These throw for a name that the script has made up.
  for (const std::string& stage : run.stages) stage_named(stage);
  for (const RunStep& step : run.steps) {
    if (!step.stage.empty()) stage_named(step.stage);
  }
  return run;
}

/// Each stage, as the runtime needs it for a run in which `last` is the last real one.
Json stage_table(const std::string& last) {
  const int order = last.empty() || last == kEager ? 0 : stage_named(last).in_scripts.order;
  Json table = Json::object();
  for (const Route* stage : script_stages()) {
    table[stage->name] = {{"is_real", stage->in_scripts.order <= order},
                          {"lowers_to", stage->in_scripts.lowers_to},
                          {"backend", stage->in_scripts.backend}};
  }
  return table;
}

/// So that `./test.sh` and data files are found. A name that is taken stays as it is.
void link_entries(const fs::path& from, const fs::path& to) {
  std::error_code ignored;
  size_t count = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(from, ignored)) {
    if (++count > kMostLinks) return;
    fs::create_symlink(entry, to / entry.path().filename(), ignored);
  }
}

std::string backend_of(const std::string& stage) {
  if (stage == "inductor" || stage == "aoti") return "inductor";
  const bool uses_dynamo = stage == "dynamo" || stage == "aot" || stage == "backend";
  return uses_dynamo || stage == "export" ? "aot_eager" : "";
}

}  // namespace

// Apart from campaigns' folders: they load the cached kernels outside any sandbox.
ScriptWorker::ScriptWorker(ScriptSettings settings)
    : settings_(std::move(settings)), scratch_(settings_.is_sandboxed ? "sandboxes" : "scripts") {
  settings_.python = resolve_python(settings_.python);
  if (settings_.folder.empty()) settings_.folder = fs::current_path();
  if (settings_.is_sandboxed) require_sandbox();
}

// Beside the scratch folder, where no script can put a link in its place.
fs::path ScriptWorker::log() const { return scratch_.path().string() + ".log"; }

void ScriptWorker::forget_graphs() const {
  if (fs::is_symlink(scratch_.compile_cache())) fs::remove(scratch_.compile_cache());
  scratch_.forget_graphs();
}

void ScriptWorker::set_environment(std::map<std::string, std::string> variables) {
  if (variables != settings_.environment) process_.reset();
  settings_.environment = std::move(variables);
}

Command ScriptWorker::confined(Command command, const fs::path& writable) const {
  command.environment.insert({{"PYTHONHASHSEED", "0"}, {"PYTHONDONTWRITEBYTECODE", "1"}});
  command.environment["TMPDIR"] = scratch_.path() / "tmp";
  make_folder(scratch_.path() / "tmp");
  if (!settings_.is_sandboxed) return command;
  std::vector<fs::path> readable{fs::current_path(), settings_.folder,
                                 fs::canonical(runtime_folder()),
                                 fs::path(settings_.python).parent_path().parent_path(),
                                 fs::canonical(settings_.python).parent_path().parent_path()};
  if (const fs::path compiler = quick_compiler(); settings_.is_for_campaign && !compiler.empty())
    readable.push_back(compiler.parent_path().parent_path());
  const char* module_path = std::getenv("PYTHONPATH");
  std::istringstream folders(module_path == nullptr ? "" : module_path);
  for (std::string folder; std::getline(folders, folder, ':');) readable.emplace_back(folder);
  for (const std::string& argument : settings_.arguments) readable.emplace_back(argument);
  return sandboxed(std::move(command), {scratch_.path(), writable}, readable);
}

void ScriptWorker::start() {
  if (scratch_.is_full()) scratch_.clear();
  auto [channel, far_end] = Channel::open();
  Command command =
      interpreter_command(settings_.python, fs::canonical(runtime_folder()), scratch_);
  command.arguments.emplace_back("--scripts");
  command = confined(std::move(command), scratch_.path());
  command.environment.insert(settings_.environment.begin(), settings_.environment.end());
  command.log = log();
  command.channel = far_end.number();
  process_ = std::make_unique<Process>(command);
  far_end = Descriptor();  // or a server that dies would never show as closed
  channel_.emplace(std::move(channel));

  const fs::path temporary = settings_.is_sandboxed ? "/tmp" : scratch_.path();
  Texts swept{scratch_.path() / "tmp"};
  if (settings_.is_sandboxed) swept.insert(swept.end(), {"/tmp", "/dev/shm"});
  ask({{"name", settings_.name},
       {"script_folder", settings_.folder.string()},
       {"arguments", settings_.arguments},
       {"memory_bytes", settings_.memory_bytes},
       {"is_for_campaign", settings_.is_for_campaign},
       {"quick_compiler", quick_compiler()},
       {"work_folder", (temporary / "torchrift-work").string()},
       {"visible_folders", Texts{settings_.folder, fs::current_path()}},
       {"swept_folders", swept}});
}

Json ScriptWorker::ask(const Json& request) {
  if (!process_) start();
  channel_->send(request);
  Json reply;
  if (channel_->receive(reply, kServerSeconds) == Channel::Status::Received) return reply;
  const ExitStatus exit = process_->wait(2).value_or(ExitStatus{});
  process_.reset();
  const std::string said = shorten(printable(last_line(read_tail(log(), kLogTail))), 200);
  throw UserError(fmt::format("'{}' is not a working Python with PyTorch 2: {}", settings_.python,
                              said.empty() ? "it ended with " + exit.describe() : said));
}

Target ScriptWorker::target() {
  Target target = ask({{"action", "describe"}});
  target.python = settings_.python;
  has_pytorch_ = true;
  return target;
}

source::Parse ScriptWorker::parse(const std::string& text) {
  const Json reply = ask({{"action", "parse"}, {"source", text}});
  if (reply.contains("tree")) return {.module = reply.at("tree").get<source::Node>()};
  const Json& error = reply.at("error");
  return {.error_type = error.at("type"), .message = error.at("message"), .line = error.at("line")};
}

std::string ScriptWorker::render(const source::Node& module, bool is_final) {
  return ask({{"action", "render"}, {"tree", module}, {"is_final", is_final}}).at("source");
}

ScriptRun ScriptWorker::run(const std::string& text, const ScriptRequest& request) {
  if (!has_pytorch_) target();  // so that a broken target is not taken for a crash of the script
  if (!process_) start();
  forget_graphs();
  const int64_t seconds = request.seconds > 0 ? request.seconds : settings_.seconds;
  const fs::path spool = scratch_.path() / "spool";
  Json message = runtime_request(request.purpose, spool);
  if (!request.instrument.empty()) message["instrument"]["name"] = request.instrument;
  message.update({{"action", "run"},
                  {"source", text},
                  {"is_watched", !request.stage.empty()},
                  {"stages", stage_table(request.stage)},
                  {"last_step", request.last_step},
                  {"seed", request.seed},
                  {"seconds", seconds},
                  {"stock_toolchain", request.has_stock_toolchain},
                  {"warm_backend", backend_of(warm_stage_)}});
  channel_->send(message);
  Json reply;
  const double deadline = now() + static_cast<double>(seconds) + kServerSeconds;
  Channel::Status status = channel_->receive(reply, deadline - now());
  while (status == Channel::Status::Received && !reply.contains("seconds")) {
    on_progress(reply.value("calls", int64_t{0}));
    status = channel_->receive(reply, deadline - now());
  }
  ScriptRun run{{.ending = {.outcome = Outcome::Crashed, .failure = {.type = "a garbled reply"}}}};
  if (status == Channel::Status::Received) {
    try {
      run = read_reply(reply, spool);
      for (const uint32_t feature : reply.value("features", std::vector<uint32_t>{}))
        features_.push_back(feature);
    } catch (const std::exception& error) {
      run.ending.failure.message = error.what();
    }
  } else {
    run.ending.failure.type = process_->wait(2).value_or(ExitStatus{}).describe();
    process_.reset();
  }
  run.output = read_tail(log(), kLogTail);
  return run;
}

CommandResult ScriptWorker::run_plainly(const std::string& text) {
  return run_command(fmt::format(R"(exec {} "$1")", shell_quote(settings_.python)), text,
                     settings_.seconds);
}

std::string ScriptWorker::trace_of(const std::string& text) {
  constexpr size_t kLongestTrace = size_t{256} << 20;
  const std::string command = fmt::format(
      R"(t=$(mktemp -d); TORCH_TRACE=$t {} "$1" >/dev/null 2>&1; cat "$t"/* 2>/dev/null; rm -r "$t")",
      shell_quote(settings_.python));
  return run_command(command, text, settings_.seconds, kLongestTrace).output;
}

CommandResult ScriptWorker::run_command(const std::string& command, const std::string& text,
                                        int64_t seconds, size_t most_bytes) {
  forget_graphs();
  const TemporaryFolder folder;
  const fs::path script = folder.path() / settings_.name;
  write_file(script, text);
  for (const fs::path& visible : {fs::current_path(), settings_.folder})
    link_entries(visible, folder.path());
  Command shell = interpreter_command(settings_.python, "", scratch_);
  // The limit is on data, which leaves out the libraries that are only mapped.
  shell.arguments = {"/bin/sh", "-c",
                     fmt::format("ulimit -d {}; cd {} || exit; {}", settings_.memory_bytes >> 10,
                                 shell_quote(folder.path().string()), command),
                     "sh", script};
  const char* module_path = std::getenv("PYTHONPATH");
  shell.environment["PYTHONPATH"] =
      settings_.folder.string() + (module_path == nullptr ? "" : std::string(":") + module_path);
  shell = confined(std::move(shell), folder.path());
  shell.log = scratch_.path().string() + ".command.log";
  const std::optional<ExitStatus> status = Process(shell).wait(static_cast<double>(seconds));
  return {status, read_tail(shell.log, most_bytes)};
}

}  // namespace torchrift
