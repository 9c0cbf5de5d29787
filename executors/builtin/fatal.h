#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "program/program.h"

/// LibTorch runs in our own process, so a program that kills it must be kept to be filed, and must
/// then be run without dying of it again.
namespace torchrift::builtin {

/// Stands for the backward pass, among the names of operators.
inline constexpr std::string_view kBackwardPass = "backward";

/// Says what LibTorch is running, for as long as it lives.
class InHand {
 public:
  /// On the heap, since a crash may overwrite the stack.
  struct Progress {
    Program program;
    size_t steps = 0;
    size_t statements = 0;

    /// Marked as fatal, and cut after so many steps and statements of the body.
    [[nodiscard]] Program fatal_part() const;
  };

  /// At first it has reached its end.
  explicit InHand(Program program);
  InHand(const InHand&) = delete;
  InHand& operator=(const InHand&) = delete;
  ~InHand();

  Progress* operator->() const { return progress_.get(); }

 private:
  std::unique_ptr<Progress> progress_;
  const Progress* outer_;
};

/// From now on a crash, or a hang, writes the program in hand to this file as the process dies.
void leave_last_program_in(const std::filesystem::path& file);

/// From now on, what this program dies of is tried in a fork first.
void distrust(const Program& fatal);

/// Everything is distrusted, for as long as it lives.
class Wariness {
 public:
  Wariness();
  Wariness(const Wariness&) = delete;
  Wariness& operator=(const Wariness&) = delete;
  ~Wariness();
};

/// How a fork ends that does `action`, if `name` is distrusted and it does not survive.
std::optional<std::string> death_by(std::string_view name, const std::function<void()>& action);

}  // namespace torchrift::builtin
