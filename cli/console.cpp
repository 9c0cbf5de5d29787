#include "cli/console.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "support/clock.h"
#include "support/error.h"
#include "support/text.h"

namespace torchrift::cli {
namespace {

constexpr double kRedrawSeconds = 0.25;

volatile std::sig_atomic_t interrupted = 0;

size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/// A log that cannot be written must not end a campaign.
void write_progress(const std::string& text) {
  static_cast<void>(std::fputs(text.c_str(), stderr));
}

}  // namespace

StatusLine::StatusLine(double log_seconds)
    : is_terminal_(isatty(STDERR_FILENO) != 0), log_seconds_(log_seconds), last_shown_(now()) {}

void StatusLine::update(const std::string& status) {
  if (now() - last_shown_ < (is_terminal_ ? kRedrawSeconds : log_seconds_)) return;
  last_shown_ = now();
  erase();
  write_progress(is_terminal_ ? shorten(status, terminal_width() - 1) : status + "\n");
}

void StatusLine::say(const std::string& line) {
  erase();
  write_progress(printable(line) + "\n");
}

void StatusLine::erase() const {
  if (is_terminal_) write_progress("\r\x1b[K");
}

void print(const std::string& text) {
  if (std::fputs(printable(text).c_str(), stdout) < 0 || std::fflush(stdout) != 0)
    throw UserError("cannot write to standard output");
}

void print_json(const Json& value) { print(dump(value, 2) + "\n"); }

std::string command_line(const Options& options, const std::string& arguments) {
  const char* launcher = std::getenv("TORCHRIFT_COMMAND");
  std::string line = shell_quote(launcher == nullptr ? "torchrift" : launcher) + " " + arguments;
  if (options.database != kDefaultDatabase) line += " --db " + shell_quote(options.database);
  return line;
}

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = 1; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

bool is_interrupted() { return interrupted != 0; }

}  // namespace torchrift::cli
