#pragma once

#include <functional>
#include <map>
#include <set>

#include "program/language/program.h"
#include "support/rng.h"

namespace torchrift::language {

/// From 0 to 1: how seldom programs have had a node's rule with its choices.
using Interest = std::function<double(const Node& node)>;

/// Draws nodes for one program, with a liking for the variables that it has used already.
class Drawing {
 public:
  Drawing(Rng& rng, const Program& program, Interest interest = nullptr);

  Node draw(const Site& site);
  /// Of this rule.
  Node draw(const Rule& rule, const Site& site);
  /// With a `try` around it, mostly, when it may raise.
  Node statement(const Site& site);
  /// From now on it mentions only these variables.
  void confine_to(std::set<const Rule*> variables) { allowed_ = std::move(variables); }

 private:
  Node block(const Site& site);
  Node leaf(const Site& site);
  /// What a class does shows only when its instance is used, which few rules do.
  Node use_of_an_object(const Site& site);
  /// Null when there is none.
  const Rule* variable(const Site& site);
  /// Of any rule that is not plain. A leaf where there is none.
  Node compound(const Site& site);
  /// With its choices, and no children yet.
  Node head(const Rule& rule);
  Node with_children(Node head, const Site& site);

  Rng& rng_;
  Interest interest_;
  std::set<const Rule*> used_;
  std::optional<std::set<const Rule*>> allowed_;
};

/// Whether the node, or one within it, has this flag.
bool has_within(const Node& node, Flags flag);

}  // namespace torchrift::language
