#pragma once

#include <optional>
#include <string>
#include <vector>

#include "program/language/rule.h"

namespace torchrift::language {

using Choices = std::vector<size_t>;

struct Hole {
  enum class Use : uint8_t { Value, Variable, Assigned };

  Type type = Type::Any;
  Use use = Use::Value;
  /// What it adds to the scope. A function's body also leaves the loops around it.
  Scope opens = 0;
};

/// A rule's templates with its choices made.
struct Spelling {
  struct Piece {
    std::string text;
    /// The hole that follows the text.
    std::optional<size_t> hole;
    /// Any expression can stand there without brackets.
    bool is_enclosed = false;
  };

  std::vector<Piece> pieces;
  std::vector<Hole> holes;
  std::string definitions;
  /// It needs no brackets anywhere.
  bool is_atom = false;
};

/// For each of the rule's choices, what there is to choose from.
const std::vector<std::vector<std::string_view>>& alternatives_of(const Rule& rule);

const Spelling& spelling_of(const Rule& rule, const Choices& choices);

}  // namespace torchrift::language
