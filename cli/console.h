#pragma once

#include <string>

#include "cli/commands.h"
#include "support/channel.h"

namespace torchrift::cli {

/// Progress, on standard error: on a terminal one line that is redrawn, in a log a line now and
/// then.
class StatusLine {
 public:
  explicit StatusLine(double log_seconds = 30);
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { erase(); }

  void update(const std::string& status);
  /// A line that stays.
  void say(const std::string& line);

 private:
  void erase() const;

  bool is_terminal_;
  double log_seconds_;
  double last_shown_;
};

/// Results, on standard output.
void print(const std::string& text);
void print_json(const Json& value);

/// What the user would type to run `arguments` on the same database.
std::string command_line(const Options& options, const std::string& arguments);

/// From now on, SIGINT and SIGTERM only make `is_interrupted` true. A second one ends the process.
void catch_interrupts();
bool is_interrupted();

}  // namespace torchrift::cli
