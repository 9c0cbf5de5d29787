#include "program/language/text.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "program/options.h"
#include "program/text.h"
#include "support/text.h"

namespace torchrift::language {
namespace {

using Tree = nlohmann::ordered_json;

constexpr std::string_view kHeading = "family python\n";
constexpr int kDeepestText = 40;

Tree tree_of(const Node& node) {
  Tree tree = Tree::array({node.rule->name});
  for (const size_t choice : node.choices) tree.push_back(choice);
  for (const Node& child : node.children) tree.push_back(tree_of(child));
  return tree;
}

const Rule& rule_in(const std::string& name) {
  const Rule* rule = find_rule(name);
  if (rule == nullptr) throw ParseError("line 2: no rule is named " + shorten(name, 40));
  return *rule;
}

Node node_in(const Tree& tree) {
  Node node{.rule = &rule_in(tree.at(0))};
  const std::string name(node.rule->name);
  for (const auto& alternatives : alternatives_of(*node.rule)) {
    node.choices.push_back(tree.at(1 + node.choices.size()));
    if (node.choices.back() >= alternatives.size())
      throw ParseError("line 2: " + name + " has no such choice");
  }
  for (size_t i = 1 + node.choices.size(); i < tree.size(); ++i)
    node.children.push_back(node_in(tree[i]));
  if (node.type() != Type::Block && node.children.size() != node.spelling().holes.size())
    throw ParseError("line 2: " + name + " has another number of parts");
  return node;
}

Variable variable_in(const Tree& tree) {
  const auto* origin = std::ranges::find(kOriginNames, tree.at("origin").get<std::string>());
  if (origin == kOriginNames.end()) throw ParseError("line 2: expected a known origin");
  return {&rule_in(tree.at("name")), static_cast<Origin>(origin - kOriginNames.begin()),
          node_in(tree.at("first")), tree.at("returned")};
}

Program program_in(const Tree& tree) {
  Program program{.options = tree.at("options"), .body = node_in(tree.at("body"))};
  for (const std::string& option : program.options) {
    if (std::ranges::count(kOptions, option, &Option::name) == 0)
      throw ParseError("line 2: expected a known option");
  }
  for (const Tree& variable : tree.at("variables"))
    program.variables.push_back(variable_in(variable));
  for (const Tree& change : tree.at("changes")) program.changes.push_back(node_in(change));
  return program;
}

}  // namespace

std::string to_text(const Program& program) {
  Tree tree{{"options", program.options},
            {"variables", Tree::array()},
            {"body", tree_of(program.body)},
            {"changes", Tree::array()}};
  for (const Variable& variable : program.variables) {
    tree["variables"].push_back({{"name", variable.rule->name},
                                 {"origin", kOriginNames.at(static_cast<size_t>(variable.origin))},
                                 {"first", tree_of(variable.first_value)},
                                 {"returned", variable.is_returned}});
  }
  for (const Node& change : program.changes) tree["changes"].push_back(tree_of(change));
  return std::string(kHeading) + tree.dump() + "\n";
}

Program parse_program(std::string_view text) {
  if (!text.starts_with(kHeading)) throw ParseError("line 1: expected family python");
  const auto is_shallow = [](int depth, Tree::parse_event_t, Tree&) {
    if (depth > kDeepestText) throw ParseError("line 2: it is nested too deeply");
    return true;
  };
  try {
    std::optional<Program> program =
        validated(program_in(Tree::parse(text.substr(kHeading.size()), is_shallow)));
    if (!program) throw ParseError("line 2: a rule stands where it may not");
    return std::move(*program);
  } catch (const Tree::exception& error) {
    throw ParseError("line 2: " + shorten(error.what(), 120));
  }
}

}  // namespace torchrift::language
