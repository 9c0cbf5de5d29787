#include "program/language/program.h"

#include <algorithm>
#include <stdexcept>

namespace torchrift::language {
namespace {

/// A statement may double a value, so how often one runs must stay small.
constexpr int kMostRepeats = 8;
constexpr int kTurnsOfALoop = 4;
constexpr int kCallsOfAFunction = 2;
constexpr size_t kMostChanges = 3;
constexpr size_t kMostNodes = 300;
constexpr int kDeepest = 16;

bool substitute(const Node& original, Node& copy, const Node& wanted, Node& replacement) {
  if (&original == &wanted) {
    copy = std::move(replacement);
    return true;
  }
  for (size_t i = 0; i < original.children.size(); ++i) {
    if (substitute(original.children[i], copy.children[i], wanted, replacement)) return true;
  }
  return false;
}

bool has_an_ordered_dict(const Program& program) {
  const auto mentions = [](const std::string& text) {
    return text.find("OrderedDict") != std::string::npos;
  };
  bool found = false;
  visit(program, [&](const Node& node, const Site&) {
    found |= mentions(node.spelling().definitions) ||
             std::ranges::any_of(node.spelling().pieces, mentions, &Spelling::Piece::text);
  });
  return found;
}

void add_mentions(const Node& node, std::set<const Rule*>& mentioned) {
  if (node.rule->is(kVariable)) mentioned.insert(node.rule);
  for (const Node& child : node.children) add_mentions(child, mentioned);
}

void declare_mentioned(Program& program) {
  const std::span<const Rule> slots = variable_rules();
  std::set<const Rule*> mentioned{slots.data()};
  add_mentions(program.body, mentioned);
  for (const Node& change : program.changes) add_mentions(change, mentioned);
  for (const Variable& variable : program.variables) {
    if (variable.is_returned) mentioned.insert(variable.rule);
  }
  std::vector<Variable> declared;
  for (auto slot = slots.rbegin(); slot != slots.rend(); ++slot) {
    if (!mentioned.contains(&*slot)) continue;
    const Variable* known = program.variable(&*slot);
    const bool keeps_a_result = slot->type == Type::Other;
    declared.insert(declared.begin(),
                    known != nullptr
                        ? *known
                        : Variable{&*slot, Origin::Local, plainest({slot->type}), keeps_a_result});
    add_mentions(declared[0].first_value, mentioned);
  }
  declared[0].origin = Origin::Argument;
  declared[0].is_returned = false;  // the result is computed from it
  program.variables = std::move(declared);
}

bool is_in_reach(const Program& program, const Rule& name, const Site& site) {
  const Variable* variable = program.variable(&name);
  if (variable == nullptr || (site.owner != nullptr && variable >= site.owner)) return false;
  return (site.scope & kBetweenCalls) == 0 || variable->origin != Origin::Local;
}

}  // namespace

Node block_of(std::vector<Node> statements) {
  return {.rule = &rule_named("block"), .children = std::move(statements)};
}

Node kept_in(const Rule& variable, Node value) {
  return {.rule = &rule_named("keep"), .children = {{.rule = &variable}, std::move(value)}};
}

const Variable* Program::variable(const Rule* rule) const {
  const auto found = std::ranges::find(variables, rule, &Variable::rule);
  return found == variables.end() ? nullptr : &*found;
}

Site Site::within(const Hole& inner) const {
  Site site{inner, scope, repeats, depth + 1, owner};
  if ((inner.opens & kInFunction) != 0) {
    site.scope &= ~(kInLoop | kInGenerator);
    site.repeats *= kCallsOfAFunction;
  }
  if ((inner.opens & kInLoop) != 0) site.repeats *= kTurnsOfALoop;
  site.scope |= inner.opens;
  return site;
}

Site Site::of_child(const Node& node, size_t index) const {
  return within(node.type() == Type::Block ? Hole{Type::Statement}
                                           : node.spelling().holes.at(index));
}

bool Site::takes(const Rule& rule) const {
  if (!accepts(hole.type, rule.type) || !rule.fits(scope)) return false;
  if (hole.use != Hole::Use::Value && !rule.is(kVariable)) return false;
  // What holds anything could come to hold itself, or be of any size.
  if (rule.is(kVariable) && rule.type == Type::Other) return hole.use == Hole::Use::Assigned;
  return true;
}

void visit(const Node& node, const Site& site, const Visitor& visitor) {
  visitor(node, site);
  for (size_t i = 0; i < node.children.size(); ++i)
    visit(node.children[i], site.of_child(node, i), visitor);
}

void visit(const Program& program, const Visitor& visitor) {
  visit(program.body, {.hole = {Type::Block}}, visitor);
  for (const Node& change : program.changes)
    visit(change, {.hole = {Type::Block}, .scope = kBetweenCalls}, visitor);
  for (const Variable& variable : program.variables) {
    const Scope scope = variable.origin == Origin::Local ? 0 : kBetweenCalls;
    visit(variable.first_value, {.hole = {variable.rule->type}, .scope = scope, .owner = &variable},
          visitor);
  }
}

Program replaced(const Program& program, const Node& node, Node replacement) {
  Program copy = program;
  bool is_done = substitute(program.body, copy.body, node, replacement);
  for (size_t i = 0; i < program.changes.size() && !is_done; ++i)
    is_done = substitute(program.changes[i], copy.changes[i], node, replacement);
  for (size_t i = 0; i < program.variables.size() && !is_done; ++i) {
    is_done = substitute(program.variables[i].first_value, copy.variables[i].first_value, node,
                         replacement);
  }
  return copy;
}

Node plainest(const Hole& hole) {
  const bool wants_a_variable = hole.use != Hole::Use::Value;
  for (const Rule* rule : rules()) {
    if (!rule->is(kPlain) || rule->is(kVariable) != wants_a_variable ||
        !Site{.hole = hole}.takes(*rule))
      continue;
    return with_choices({.rule = rule}, Choices(alternatives_of(*rule).size()));
  }
  throw std::logic_error("no plain rule gives " + std::string(name_of(hole.type)));
}

Node with_choices(const Node& node, Choices choices) {
  Node other{.rule = node.rule, .choices = std::move(choices)};
  std::vector<Node> spare = node.children;
  for (const Hole& hole : other.spelling().holes) {
    const auto fitting = std::ranges::find_if(spare, [&](const Node& child) {
      return Site{.hole = hole, .scope = kPlain - 1}.takes(*child.rule);
    });
    other.children.push_back(fitting == spare.end() ? plainest(hole) : *fitting);
    if (fitting != spare.end()) spare.erase(fitting);
  }
  return other;
}

std::optional<Program> validated(Program program) {
  declare_mentioned(program);
  bool is_valid = program.changes.size() <= kMostChanges;
  size_t nodes = 0;
  visit(program, [&](const Node& node, const Site& site) {
    is_valid &= site.takes(*node.rule) && site.repeats <= kMostRepeats && site.depth <= kDeepest &&
                ++nodes <= kMostNodes;
    if (node.rule->is(kVariable)) is_valid &= is_in_reach(program, *node.rule, site);
    if (node.rule->is(kBypassesOrder)) is_valid &= !has_an_ordered_dict(program);
  });
  return is_valid ? std::optional(std::move(program)) : std::nullopt;
}

}  // namespace torchrift::language
