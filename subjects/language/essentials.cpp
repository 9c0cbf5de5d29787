#include "subjects/language/essentials.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "program/language/listing.h"
#include "subjects/essentials.h"
#include "support/text.h"

namespace torchrift::language {
namespace {

constexpr size_t kLongestQuote = 48;
constexpr std::array<std::string_view, kOriginNames.size()> kOriginWords{
    "", "an argument", "a global", "a cell", "a module's attribute", "a class attribute"};

bool is_among(const Node& node, const Essentials& essentials) {
  return std::ranges::count(essentials.operators, node.rule->name) > 0;
}

std::vector<const Node*> essential_nodes(const Program& program, const Essentials& essentials) {
  std::vector<const Node*> nodes;
  visit(program, [&](const Node& node, const Site&) {
    if (is_among(node, essentials)) nodes.push_back(&node);
  });
  return nodes;
}

/// On one line, and with the types of its holes as words.
std::string choice_of(const Node& node, size_t index) {
  std::string text;
  for (const std::string& line :
       split_lines(alternatives_of(*node.rule)[index][node.choices[index]]))
    text += " " + trim(line);
  std::erase_if(text, [](char letter) { return letter == '@'; });
  for (size_t at = 0; (at = text.find('$')) != std::string::npos;)
    text.erase(at, std::string_view("&=^").find(text[at + 1]) == std::string_view::npos ? 1 : 2);
  return shorten(trim(text), kLongestQuote);
}

Facets facets_of(const Program& program, const Node& node) {
  Facets facets;
  const auto add = [&](std::string_view aspect, size_t index, std::string_view value) {
    facets.insert(fmt::format("{} {}{}={}", node.rule->name, aspect, index + 1, value));
  };
  for (size_t i = 0; i < node.choices.size(); ++i) add("form", i, choice_of(node, i));
  for (size_t i = 0; i < node.children.size(); ++i) {
    const Node& child = node.children[i];
    if (child.type() != node.spelling().holes[i].type) add("type", i, name_of(child.type()));
    const Variable* variable = program.variable(child.rule);
    if (variable != nullptr && child.type() != Type::Other)
      add("origin", i, kOriginNames.at(static_cast<size_t>(variable->origin)));
  }
  return facets;
}

/// Up to the blocks within it.
void visit_own(const Node& node, const std::function<void(const Node&)>& visitor) {
  visitor(node);
  for (const Node& child : node.children) {
    if (child.type() != Type::Block) visit_own(child, visitor);
  }
}

void add_features(const Program& program, const Node& node, std::vector<std::string>& features) {
  if (node.rule->is(kPlain | kBreaksGraph)) return;
  std::ranges::move(features_of_head(node), std::back_inserter(features));
  for (const Node& child : node.children) {
    const Variable* variable = program.variable(child.rule);
    if (variable == nullptr) continue;
    features.push_back(fmt::format("python {} {} {}", node.rule->name, name_of(child.type()),
                                   variable->origin == Origin::Local));
  }
}

/// Its blocks, or a literal, stand in for a node that goes.
Node without(const Node& node, const std::function<bool(const Node&)>& goes) {
  if (goes(node) && node.type() != Type::Statement) return plainest({node.type()});
  Node rest{node.rule, node.choices};
  for (const Node& child : node.children) {
    const Node kept = without(child, goes);
    if (child.type() != Type::Statement || !goes(child)) {
      rest.children.push_back(kept);
      continue;
    }
    for (size_t i = 0; i < kept.children.size(); ++i) {
      const std::vector<Node>& inner = kept.children[i].children;
      if (kept.children[i].type() == Type::Block && kept.spelling().holes[i].opens == 0)
        rest.children.insert(rest.children.end(), inner.begin(), inner.end());
    }
  }
  return rest;
}

void add_other_operands(const Program& program, const Node& node, std::vector<Program>& variants) {
  for (size_t i = 0; i < node.children.size(); ++i) {
    const Node& child = node.children[i];
    const Hole& hole = node.spelling().holes[i];
    const Variable* variable = program.variable(child.rule);
    for (const Rule& name : variable_rules()) {
      const bool is_first = &name == &*std::ranges::find(variable_rules(), name.type, &Rule::type);
      if (!is_first || name.type == child.type() || !Site{.hole = hole}.takes(name)) continue;
      Program& variant = variants.emplace_back(replaced(
          program, child, variable == nullptr ? plainest({name.type}) : Node{.rule = &name}));
      if (variable != nullptr)
        variant.variables.push_back({&name, variable->origin, plainest({name.type}), true});
    }
    if (variable == nullptr || child.type() == Type::Other) continue;
    for (size_t origin = 0; origin < kOriginNames.size(); ++origin) {
      Variable& moved =
          variants.emplace_back(program).variables[variable - program.variables.data()];
      moved.origin = static_cast<Origin>(origin);
      moved.is_returned |= moved.origin == Origin::Local;
    }
  }
}

}  // namespace

Essentials essentials_of(const Program& program) {
  std::set<std::string> names;
  visit(program, [&](const Node& node, const Site&) {
    if (!node.rule->is(kPlain)) names.emplace(node.rule->name);
  });
  Essentials essentials{.operators = {names.begin(), names.end()}};
  if (!program.changes.empty()) essentials.traits.emplace_back(Trait::SecondCall);
  for (const std::string& option : program.options)
    essentials.traits.push_back(trait_of_option(option));
  std::ranges::sort(essentials.traits);
  return essentials;
}

std::vector<std::string> circumstances_of(const Program& program) {
  std::vector<std::string> words;
  const auto add = [&](const std::string& word) {
    if (!word.empty() && std::ranges::count(words, word) == 0) words.push_back(word);
  };
  const Lister lister(program);
  for (const Node* node : essential_nodes(program, essentials_of(program))) {
    const Spelling& spelling = node->spelling();
    const bool is_one_line = std::ranges::none_of(
        spelling.pieces,
        [](const Spelling::Piece& piece) { return piece.text.find('\n') != std::string::npos; });
    if (!is_one_line || !spelling.definitions.empty()) continue;
    const std::string code = lister.expression(*node);
    const bool is_said = std::ranges::any_of(
        words, [&](const std::string& word) { return word.find(code) != std::string::npos; });
    if (!is_said && code.size() <= kLongestQuote) add("`" + code + "`");
  }
  for (const Variable& variable : program.variables | std::views::drop(1))
    add(std::string(kOriginWords.at(static_cast<size_t>(variable.origin))));
  return words;
}

std::optional<Program> without_essentials(const Program& program, const Essentials& essentials) {
  // One is enough, and the rule with the fewest uses costs least.
  std::map<std::string_view, std::set<const Node*>> uses;
  for (const Node* node : essential_nodes(program, essentials)) {
    if (essentials.extent.excluded(facets_of(program, *node)).empty())
      uses[node->rule->name].insert(node);
  }
  if (uses.empty()) return std::nullopt;
  const std::set<const Node*>& going = std::ranges::min_element(uses, {}, [](const auto& entry) {
                                         return entry.second.size();
                                       })->second;
  const auto goes = [&](const Node& node) { return going.contains(&node); };
  Program rest{.options = program.options, .body = without(program.body, goes)};
  for (const Node& change : program.changes) rest.changes.push_back(without(change, goes));
  for (const Variable& variable : program.variables)
    rest.variables.emplace_back(variable).first_value = without(variable.first_value, goes);
  return validated(std::move(rest));
}

Facets facets_of(const Program& program, const Essentials& essentials) {
  Facets facets;
  for (const Node* node : essential_nodes(program, essentials))
    facets.merge(facets_of(program, *node));
  return facets;
}

bool lies_in(const Program& program, const Essentials& essentials) {
  std::set<std::string_view> inside;
  for (const Node* node : essential_nodes(program, essentials)) {
    if (essentials.extent.excluded(facets_of(program, *node)).empty())
      inside.insert(node->rule->name);
  }
  return inside.size() == essentials.operators.size();
}

std::vector<Program> variants_of(const Program& program, const Essentials& essentials) {
  std::vector<Program> drafts;
  for (const Node* node : essential_nodes(program, essentials)) {
    for (size_t i = 0; i < node->choices.size(); ++i) {
      Choices choices = node->choices;
      for (choices[i] = 0; choices[i] < alternatives_of(*node->rule)[i].size(); ++choices[i])
        drafts.push_back(replaced(program, *node, with_choices(*node, choices)));
    }
    add_other_operands(program, *node, drafts);
  }
  std::vector<Program> variants;
  for (Program& draft : drafts) {
    std::optional<Program> valid = validated(std::move(draft));
    if (valid && *valid != program && std::ranges::count(variants, *valid) == 0)
      variants.push_back(std::move(*valid));
  }
  return variants;
}

std::vector<std::string> features_of(const Program& program) {
  std::vector<std::string> features;
  visit(program, [&](const Node& node, const Site&) { add_features(program, node, features); });
  std::ranges::copy(features_of_breaks(program), std::back_inserter(features));
  return features;
}

std::vector<std::string> features_of_head(const Node& node) {
  std::vector<std::string> features{fmt::format("python {}", node.rule->name)};
  for (size_t i = 0; i < node.choices.size(); ++i)
    features.push_back(fmt::format("python {} {} {}", node.rule->name, i, node.choices[i]));
  return features;
}

std::vector<std::string> features_of_breaks(const Program& program) {
  std::vector<std::string> features;
  visit(program.body, {}, [&](const Node& outer, const Site&) {
    if (outer.type() == Type::Block || outer.rule->is(kPlain)) return;
    visit(outer, {}, [&](const Node& inner, const Site&) {
      if (&inner != &outer && inner.rule->is(kBreaksGraph))
        features.push_back(fmt::format("python break within {}", outer.rule->name));
    });
  });
  return features;
}

std::vector<std::string> features_of_statement(const Program& program, const Node& statement) {
  std::vector<std::string> features;
  visit_own(statement, [&](const Node& node) {
    add_features(program, node, features);
    if (const Variable* variable = program.variable(node.rule))
      visit_own(variable->first_value,
                [&](const Node& part) { add_features(program, part, features); });
  });
  return features;
}

bool breaks_on_purpose(const Node& statement) {
  bool breaks = false;
  visit_own(statement, [&](const Node& node) { breaks |= node.rule->is(kBreaksGraph); });
  return breaks;
}

}  // namespace torchrift::language
