#include "executors/worker_client.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "executors/interpreter.h"
#include "observations/wire.h"
#include "support/error.h"
#include "support/text.h"

namespace torchrift {
namespace {

constexpr double kStartSeconds = 600;
/// The server enforces a run's limit; this much later, the server itself counts as hung.
constexpr double kGraceSeconds = 20;
constexpr int64_t kRunsBetweenSizeChecks = 500;
constexpr size_t kLogTail = 4000;

}  // namespace

Worker::Worker(WorkerOptions options)
    : options_(std::move(options)), scratch_(std::in_place, "workers", options_.cache_bytes) {
  options_.forks &= !options_.uses_cuda;
  target_.python = resolve_python(options_.python);
  start();
}

Command Worker::python_command(const std::string& script) const {
  Command command = interpreter_command(target_.python, script, *scratch_);
  if (options_.uses_cuda) command.environment.erase("CUDA_VISIBLE_DEVICES");
  for (const auto& [name, value] : options_.environment) command.environment[name] = value;
  return command;
}

void Worker::start() {
  process_.reset();
  plain_process_.reset();
  if (scratch_->is_full()) scratch_->clear();
  auto [channel, far_end] = Channel::open();
  Command command = python_command(runtime_folder());
  command.environment.emplace("PYTHONHASHSEED", "0");
  command.environment.emplace("SYMPY_CACHE_SIZE", "20000");  // one compile overflows its default
  command.log = scratch_->path() / "worker.log";
  command.channel = far_end.number();
  process_ = std::make_unique<Process>(command);
  far_end = Descriptor();
  channel_.emplace(std::move(channel));

  const Json hello = ask({{"memory_bytes", options_.memory_bytes},
                          {"quick_compiler", quick_compiler()},
                          {"uses_cuda", options_.uses_cuda},
                          {"job", scratch_->number()},
                          {"forks", options_.forks}});
  if (hello.contains("error")) throw UserError(hello.at("error"));
  if (!hello.contains("torch_version")) fail_to_start(Channel::Status::Garbled);
  const std::string python = target_.python;
  target_ = hello;
  target_.python = python;
  if (!warm_up_.empty()) ask({{"warm_up", warm_up_}});
  if (!base_sources_.is_null()) ask({{"compare_with", base_sources_}});
}

Json Worker::watch_changes(Json sources) {
  Json changes = ask({{"compare_with", sources}});
  base_sources_ = std::move(sources);
  wants_new_child_ = true;
  return changes;
}

Json Worker::ask(const Json& request) {
  if (!process_) start();
  channel_->send(request);
  Json reply;
  const Channel::Status status = channel_->receive(reply, kStartSeconds);
  if (status != Channel::Status::Received) fail_to_start(status);
  return reply;
}

bool Worker::has_module(const std::string& name) {
  if (name == "cuda") return options_.uses_cuda;
  return ask({{"find_module", name}}).at("found");
}

void Worker::warm_up(std::vector<std::string> modules) {
  ask({{"warm_up", modules}});
  warm_up_ = std::move(modules);
  wants_new_child_ = true;
}

void Worker::fail_to_start(Channel::Status status) {
  const ExitStatus exit = process_->wait(2).value_or(ExitStatus{});
  std::string cause =
      shorten(printable(last_line(read_tail(scratch_->path() / "worker.log", kLogTail))), 200);
  if (cause.empty())
    cause = status == Channel::Status::TimedOut ? "it does not answer"
                                                : "it ended with " + exit.describe();
  throw UserError(
      fmt::format("'{}' is not a working Python with PyTorch 2: {}", target_.python, cause));
}

Observation Worker::run(const std::string& module, Toolchain toolchain,
                        std::optional<int64_t> patience) {
  if (stand_in_) return stand_in_(module);
  if (!process_ || (++runs_ % kRunsBetweenSizeChecks == 0 && scratch_->is_full())) start();
  const std::filesystem::path spool_path = scratch_->path() / "spool";
  make_folder(scratch_->path());        // the cache may be emptied at any time
  std::filesystem::remove(spool_path);  // which a killed job may have left
  channel_->send({{"module", module},
                  {"spool", spool_path},
                  {"seconds", std::min(options_.seconds, patience.value_or(options_.seconds))},
                  {"stock_toolchain", toolchain == Toolchain::Stock},
                  {"switched_off", switched_off_ ? Json(*switched_off_) : Json()},
                  {"new_child", std::exchange(wants_new_child_, false)}});
  Json reply;
  const Channel::Status status =
      channel_->receive(reply, static_cast<double>(options_.seconds) + kGraceSeconds);
  const Spool spool(spool_path);
  Observation observation{.outcome = Outcome::Crashed, .failure = {.type = "a garbled reply"}};
  if (status == Channel::Status::Received) {
    try {
      for (const uint32_t feature : reply.value("features", std::vector<uint32_t>{}))
        features_.push_back(feature);
      changed_lines_.merge(reply.value("changed_lines", std::set<std::string>{}));
      return read_observation(reply, &spool);
    } catch (const std::exception& error) {
      observation.failure.message = error.what();
    }
  } else if (status == Channel::Status::TimedOut) {
    observation = {.outcome = Outcome::TimedOut, .failure = {.limit = options_.seconds}};
  } else if (status == Channel::Status::Closed) {
    observation.failure.type = process_->wait(2).value_or(ExitStatus{}).describe();
  }
  process_.reset();
  return observation;
}

std::vector<uint32_t> Worker::take_features() {
  if (scripts_) std::ranges::copy(scripts_->take_features(), std::back_inserter(features_));
  return std::exchange(features_, {});
}

ScriptWorker& Worker::scripts(const std::filesystem::path& users_folder) {
  if (scripts_ && users_folder == users_folder_) return *scripts_;
  users_folder_ = users_folder;
  scripts_.reset();  // first, so that the next has its warm scratch folder
  scripts_ = std::make_unique<ScriptWorker>(
      ScriptSettings{.python = target_.python,
                     .name = "torchrift_case.py",
                     .folder = users_folder.empty() ? runtime_folder() : users_folder,
                     .is_sandboxed = options_.is_sandboxed && !users_folder.empty(),
                     .seconds = options_.seconds,
                     .memory_bytes = options_.memory_bytes,
                     .is_for_campaign = true});
  return *scripts_;
}

ScriptResult Worker::run_script(const std::string& source) {
  const TemporaryFolder folder;
  write_file(folder.path() / "repro.py", source);
  scratch_->forget_graphs();
  Command command = python_command(folder.path() / "repro.py");
  command.log = folder.path() / "output";
  // For one that checks its kernels.
  if (source.find("torchrift_runtime") != std::string::npos) {
    const char* own = std::getenv("PYTHONPATH");
    std::string& path = command.environment.emplace("PYTHONPATH", own ? own : "").first->second;
    path += (path.empty() ? "" : ":") + runtime_folder().string();
  }
  const std::optional<ExitStatus> status =
      Process(command).wait(static_cast<double>(options_.seconds) + kStartSeconds / 4);
  return {status, read_tail(command.log, size_t{1} << 20)};
}

ScriptResult Worker::run_script_in_fork(const std::string& source) {
  if (!options_.forks) return run_script(source);
  if (!plain_process_) {
    auto [channel, far_end] = Channel::open();
    Command command = python_command(runtime_folder());
    command.arguments.emplace_back("--plain");
    command.channel = far_end.number();
    plain_process_ = std::make_unique<Process>(command);
    plain_channel_.emplace(std::move(channel));
  }
  const TemporaryFolder folder;
  const std::string script = folder.path() / "repro.py";
  const std::string log = folder.path() / "output";
  write_file(script, source);
  scratch_->forget_graphs();
  const double seconds = static_cast<double>(options_.seconds) + kStartSeconds / 4;
  plain_channel_->send({{"script", script}, {"log", log}, {"seconds", seconds}});
  Json reply;
  if (plain_channel_->receive(reply, seconds + kStartSeconds) != Channel::Status::Received) {
    plain_process_.reset();
    return run_script(source);
  }
  const int code = reply.at("code");
  ScriptResult result{.output = read_tail(log, size_t{1} << 20)};
  if (reply.at("has_ended")) result.status = ExitStatus{std::max(code, 0), std::max(-code, 0)};
  return result;
}

std::vector<std::vector<std::vector<std::string>>> Worker::compiler_patterns() {
  return ask({{"list_patterns", true}}).at("patterns");
}

bool Worker::is_quick_toolchain_refused() const {
  std::error_code ignored;
  std::filesystem::file_time_type newest = std::filesystem::file_time_type::min();
  bool is_refused = false;
  for (const auto& entry :
       std::filesystem::directory_iterator(scratch_->compile_cache(), ignored)) {
    const std::filesystem::path mark = entry.path().extension();
    if ((mark != ".refused" && mark != ".built") || entry.last_write_time(ignored) < newest)
      continue;
    newest = entry.last_write_time(ignored);
    is_refused = mark == ".refused";
  }
  return is_refused;
}

std::vector<std::string> Worker::compiler_operators() {
  return ask({{"list_operators", true}}).at("operators");
}

Json Worker::schemas_of(const std::string& name) {
  return ask({{"schemas_of", name}}).at("overloads");
}

}  // namespace torchrift
