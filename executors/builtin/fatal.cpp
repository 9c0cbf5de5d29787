#include "executors/builtin/fatal.h"

#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <set>
#include <utility>

#include "program/edit.h"
#include "program/fitting.h"
#include "program/operator.h"
#include "program/text.h"
#include "support/files.h"
#include "support/process.h"

namespace torchrift::builtin {
namespace {

/// Of the processor's time. A program takes milliseconds.
constexpr int kSecondsOfAHang = 10;

thread_local const InHand::Progress* in_hand = nullptr;
std::atomic<bool> has_moved_on = true;
std::filesystem::path last_program_file;
std::set<std::string, std::less<>> distrusted;
int wariness = 0;

/// Not safe in a handler, but the process is lost anyway, and the alarm ends a deadlock.
void die_of(int signal) {
  std::signal(signal, SIG_DFL);
  alarm(kSecondsOfAHang);
  if (const auto* last = std::exchange(in_hand, nullptr))
    write_file(last_program_file, to_text(last->fatal_part()));
  raise(signal);
}

void check_for_a_hang(int signal) {
  if (!has_moved_on.exchange(false) && in_hand != nullptr) die_of(signal);
}

void start_hang_timer() {
  const itimerval timer{.it_interval = {kSecondsOfAHang, 0}, .it_value = {kSecondsOfAHang, 0}};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

}  // namespace

Program InHand::Progress::fatal_part() const {
  Program part = program;
  part.is_fatal = true;
  part.is_wrong = false;
  part.scenario.resize(steps);
  part.body.resize(statements);
  std::erase_if(part.results, [&](ValueId id) { return part.find_definition(id) == nullptr; });
  if (statements > 0 && !part.body.back().writes() &&
      std::ranges::count(part.results, part.body.back().result) == 0)
    part.results.push_back(part.body.back().result);
  remove_dead_code(part);
  fit_dresses(part);
  renumber(part);
  return part;
}

InHand::InHand(Program program)
    : progress_(std::make_unique<Progress>(std::move(program))),
      outer_(std::exchange(in_hand, progress_.get())) {
  progress_->steps = progress_->program.scenario.size();
  progress_->statements = progress_->program.body.size();
  has_moved_on = true;
}

InHand::~InHand() { in_hand = outer_; }

void leave_last_program_in(const std::filesystem::path& file) {
  last_program_file = file;
  for (const int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE}) std::signal(signal, die_of);
  std::signal(SIGVTALRM, check_for_a_hang);
  start_hang_timer();
}

void distrust(const Program& fatal) {
  if (!fatal.body.empty()) distrusted.insert(fatal.body.back().op->name);
  if (std::ranges::any_of(fatal.inputs, &Input::requires_grad)) distrusted.emplace(kBackwardPass);
}

Wariness::Wariness() { ++wariness; }
Wariness::~Wariness() { --wariness; }

std::optional<std::string> death_by(std::string_view name, const std::function<void()>& action) {
  if (wariness == 0 && !distrusted.contains(name)) return std::nullopt;
  const pid_t child = fork();
  if (child == 0) {
    in_hand = nullptr;
    prctl(PR_SET_DUMPABLE, 0);  // NOLINT(cppcoreguidelines-pro-type-vararg)
    std::signal(SIGVTALRM, SIG_DFL);
    start_hang_timer();
    action();
    std::_Exit(0);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0 || !WIFSIGNALED(status)) return std::nullopt;
  return ExitStatus{.signal = WTERMSIG(status)}.describe();
}

}  // namespace torchrift::builtin
