#pragma once

#include <array>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "program/language/spelling.h"

namespace torchrift::language {

/// An expression, a statement, or a block, whose children are its statements.
struct Node {
  const Rule* rule = nullptr;
  Choices choices;
  /// One for each hole of its spelling.
  std::vector<Node> children;

  [[nodiscard]] Type type() const { return rule->type; }
  [[nodiscard]] const Spelling& spelling() const { return spelling_of(*rule, choices); }
  bool operator==(const Node&) const = default;
};

Node block_of(std::vector<Node> statements = {});
/// `v = value`, for one of the variables that only keep a result.
Node kept_in(const Rule& variable, Node value);

/// Where the function finds a variable, from the plainest on.
enum class Origin : uint8_t { Local, Argument, Global, Cell, Module, Class };
inline constexpr std::array<std::string_view, 6> kOriginNames{"local", "argument", "global",
                                                              "cell",  "module",   "class"};

struct Variable {
  const Rule* rule = nullptr;
  Origin origin = Origin::Local;
  Node first_value;
  bool is_returned = false;

  bool operator==(const Variable&) const = default;
};

struct Program {
  /// From program/options.h.
  std::set<std::string> options;
  /// In the order of their rules. The first is the tensor `x`, always an argument.
  std::vector<Variable> variables;
  Node body = block_of();
  /// The blocks that the caller runs after the first call, each followed by another call.
  std::vector<Node> changes;

  /// Null when it is not declared.
  [[nodiscard]] const Variable* variable(const Rule* rule) const;
  bool operator==(const Program&) const = default;
};

/// Where a node stands.
struct Site {
  Hole hole;
  Scope scope = 0;
  /// How often it may run in one call.
  int repeats = 1;
  int depth = 0;
  /// The variable whose first value it is a part of.
  const Variable* owner = nullptr;

  [[nodiscard]] Site within(const Hole& inner) const;
  [[nodiscard]] Site of_child(const Node& node, size_t index) const;
  /// Whether this rule may stand here, whatever its children are.
  [[nodiscard]] bool takes(const Rule& rule) const;
};

using Visitor = std::function<void(const Node& node, const Site& site)>;
/// Each node before its children.
void visit(const Node& node, const Site& site, const Visitor& visitor);
/// The body, the changes, and then the first values.
void visit(const Program& program, const Visitor& visitor);

/// A copy in which `node`, which is one of the program's own, is replaced.
Program replaced(const Program& program, const Node& node, Node replacement);

/// The plainest node that can stand there.
Node plainest(const Hole& hole);
/// With other choices. It keeps the children that still fit.
Node with_choices(const Node& node, Choices choices);

/// Declares the variables that it mentions and no others. Empty when a node stands where it may
/// not, or the program could run for long or corrupt a value.
std::optional<Program> validated(Program program);

}  // namespace torchrift::language
