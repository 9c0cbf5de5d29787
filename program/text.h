#pragma once

#include <array>
#include <stdexcept>
#include <string>
#include <string_view>

#include "program/program.h"

namespace torchrift {

/// The text form, in which programs are stored and given to libFuzzer. See docs/programs.md.
std::string to_text(const Program& program);

/// Inverts `to_text`. Checks syntax and that values are defined, not that the program runs.
Program parse_program(std::string_view text);

/// Names the line and what was expected there.
class ParseError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// In the order of `Fill`.
inline constexpr std::array<std::string_view, 5> kFillNames{"arange", "full", "integers", "normal",
                                                            "values"};

/// In the order of `Change::What`.
inline constexpr std::array<std::string_view, 7> kChangeNames{
    "restride", "convert", "rebind", "optimize", "load", "refill", "restart"};

/// As in Python: `1:`, `::2`.
std::string to_text(const Slice& slice);

}  // namespace torchrift
