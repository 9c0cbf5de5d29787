#include "reducer/language/reduce.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

#include "program/language/text.h"

namespace torchrift::language {
namespace {

using Edits = std::vector<Program>;

/// By type, the rule that changes a variable of it most plainly.
constexpr std::array<std::pair<Type, std::string_view>, 6> kPlainestChanges{{
    {Type::List, "list.append"},
    {Type::Dict, "dict assignment"},
    {Type::Set, "set.add"},
    {Type::Deque, "deque.append"},
    {Type::Obj, "attribute assignment"},
    {Type::Iter, "list"},
}};

bool is_a_plainest_change(const Rule& rule) {
  return std::ranges::count(kPlainestChanges | std::views::values, rule.name) > 0;
}

/// Lower is simpler. What is not plain comes first, since a finding is named after it.
auto complexity_of(const Program& program) {
  size_t constructs = program.options.size() + program.changes.size();
  size_t uncommon = 0;
  size_t statements = 0;
  size_t nodes = 0;
  size_t choices = 0;
  visit(program, [&](const Node& node, const Site&) {
    constructs += node.rule->is(kPlain) ? 0 : 1;
    uncommon += node.rule->is(kPlain) || is_a_plainest_change(*node.rule) ? 0 : 1;
    statements += node.type() == Type::Statement ? 1 : 0;
    ++nodes;
    choices += std::reduce(node.choices.begin(), node.choices.end());
  });
  size_t origins = 0;
  ptrdiff_t names = 0;
  for (const Variable& variable : program.variables) {
    origins += static_cast<size_t>(variable.origin) + (variable.is_returned ? 1 : 0);
    names += variable.rule - variable_rules().data();
  }
  return std::tuple(constructs, uncommon, statements, program.variables.size(), nodes, origins,
                    choices, names);
}

const Rule& first_result() { return rule_named("v"); }

Program with_body(Program program, std::vector<Node> statements) {
  program.body.children = std::move(statements);
  return program;
}

Edits keep_one_statement(const Program& program) {
  Edits edits;
  visit(program.body, {}, [&](const Node& node, const Site&) {
    if (node.type() == Type::Statement) edits.push_back(with_body(program, {node}));
  });
  return edits;
}

Edits drop_calls_and_options(const Program& program) {
  Edits edits;
  edits.emplace_back(program).changes.clear();
  for (ptrdiff_t i = 0; i < std::ssize(program.changes); ++i) {
    std::vector<Node>& changes = edits.emplace_back(program).changes;
    changes.erase(changes.begin() + i);
  }
  for (const std::string& option : program.options)
    edits.emplace_back(program).options.erase(option);
  // A number that a second call makes symbolic is so at once under `dynamic`.
  edits.emplace_back(program).changes.clear();
  edits.back().options.emplace("dynamic");
  return edits;
}

/// `replacements` gives the lists of statements to try in place of one.
Edits for_each_statement(const Program& program, const auto& replacements) {
  Edits edits;
  visit(program, [&](const Node& block, const Site&) {
    if (block.type() != Type::Block) return;
    for (ptrdiff_t i = std::ssize(block.children) - 1; i >= 0; --i) {
      for (const std::vector<Node>& others : replacements(block.children[i])) {
        std::vector<Node> statements = block.children;
        statements.insert(statements.erase(statements.begin() + i), others.begin(), others.end());
        edits.push_back(replaced(program, block, block_of(std::move(statements))));
      }
    }
  });
  return edits;
}

Edits drop_statements(const Program& program) {
  return for_each_statement(program, [](const Node& statement) {
    std::vector<std::vector<Node>> lists(1);
    for (const Node& child : statement.children) {
      if (child.type() == Type::Block) lists.push_back(child.children);
    }
    return lists;
  });
}

/// A statement gives way to keeping one of its expressions, or to the plainest of its kind.
Edits isolate_expressions(const Program& program) {
  return for_each_statement(program, [](const Node& statement) {
    std::vector<std::vector<Node>> lists;
    const Rule& result =
        statement.rule->name == "keep" ? *statement.children[0].rule : first_result();
    visit(statement, {}, [&](const Node& node, const Site&) {
      const auto is_a_construct = [](const Node& part) { return !part.rule->is(kPlain); };
      if (accepts(Type::Any, node.type()) &&
          (is_a_construct(node) || std::ranges::any_of(node.children, is_a_construct)))
        lists.push_back({kept_in(result, node)});
    });
    std::ranges::reverse(lists);
    if (statement.rule->is(kBreaksGraph)) lists.push_back({{.rule = &rule_named("graph break")}});
    return lists;
  });
}

/// The literals of a type, which take no other values.
std::vector<Node> literals_for(Type type) {
  const Node first = plainest({type});
  std::vector<Node> literals{first};
  const auto& alternatives = alternatives_of(*first.rule);
  for (size_t i = 1; !alternatives.empty() && i < alternatives[0].size(); ++i)
    literals.push_back(with_choices(first, {i}));
  return literals;
}

Edits simplify_expressions(const Program& program) {
  Edits edits;
  visit(program, [&](const Node& node, const Site& site) {
    if (node.type() <= Type::Block || site.hole.use != Hole::Use::Value) return;
    if (node.rule->is(kVariable))
      edits.push_back(replaced(program, node, program.variable(node.rule)->first_value));
    edits.push_back(replaced(program, node, plainest(site.hole)));
    edits.push_back(replaced(program, node, plainest({node.type()})));
    visit(node, site, [&](const Node& inner, const Site&) {
      if (&inner != &node && site.takes(*inner.rule))
        edits.push_back(replaced(program, node, inner));
    });
  });
  return edits;
}

/// What only computes a value that the fault needs gives way to that value, or to a symbolic one.
Edits try_other_values(const Program& program) {
  Edits edits;
  visit(program, [&](const Node& node, const Site& site) {
    const bool is_result = site.hole.type == Type::Any && site.depth <= 2;
    if (node.type() <= Type::Block || node.rule->is(kPlain) || is_result) return;
    for (Node& literal : literals_for(node.type()))
      edits.push_back(replaced(program, node, std::move(literal)));
    for (const Rule& name : variable_rules()) {
      if (name.type != node.type() || program.variable(&name) != nullptr) continue;
      for (const std::vector<std::string>& options : {std::vector<std::string>{}, {"dynamic"}}) {
        Program& edit = edits.emplace_back(replaced(program, node, {.rule = &name}));
        edit.variables.push_back({&name, Origin::Argument, plainest({name.type})});
        edit.options.insert(options.begin(), options.end());
      }
      break;
    }
  });
  return edits;
}

Node renamed(Node node, const Rule* from, const Rule* to) {
  if (node.rule == from) node.rule = to;
  for (Node& child : node.children) child = renamed(std::move(child), from, to);
  return node;
}

Program renamed(Program program, const Rule* from, const Rule* to) {
  program.body = renamed(std::move(program.body), from, to);
  for (Node& change : program.changes) change = renamed(std::move(change), from, to);
  const bool is_taken = program.variable(to) != nullptr;
  std::erase_if(program.variables,
                [&](const Variable& variable) { return is_taken && variable.rule == from; });
  for (Variable& variable : program.variables) {
    if (variable.rule == from) variable.rule = to;
    variable.first_value = renamed(std::move(variable.first_value), from, to);
  }
  return program;
}

Edits simplify_variables(const Program& program) {
  Edits edits;
  for (size_t i = 1; i < program.variables.size(); ++i) {
    const Variable& variable = program.variables[i];
    edits.emplace_back(program).variables[i].is_returned = false;
    for (const Origin origin : {Origin::Local, Origin::Argument, Origin::Global}) {
      for (const bool is_returned : {false, true}) {
        Variable& edited = edits.emplace_back(program).variables[i];
        edited.origin = origin;
        edited.is_returned = is_returned;
      }
    }
    const Rule& first = *std::ranges::find(variable_rules(), variable.rule->type, &Rule::type);
    if (&first != variable.rule) edits.push_back(renamed(program, variable.rule, &first));
  }
  return edits;
}

Edits choose_the_first(const Program& program) {
  Edits edits;
  visit(program, [&](const Node& node, const Site&) {
    for (size_t i = 0; i < node.choices.size(); ++i) {
      Choices choices = node.choices;
      if (std::exchange(choices[i], 0) != 0)
        edits.push_back(replaced(program, node, with_choices(node, choices)));
    }
  });
  return edits;
}

/// Where no result is looked at, the fault is in what becomes of a variable. If any change of it
/// shows that, the plainest one stays, and all its cases come out alike.
Edits change_a_variable_plainly(const Program& program) {
  const auto holds_a_result = [](const Variable& variable) {
    return variable.rule->type == Type::Other &&
           (variable.is_returned || variable.origin != Origin::Local);
  };
  Edits edits;
  if (!program.changes.empty() || std::ranges::any_of(program.variables, holds_a_result))
    return edits;
  for (const Variable& variable : program.variables) {
    const Rule* rule = plainest_change_of(variable.rule->type);
    if (rule == nullptr) continue;
    Node change = with_choices({.rule = rule}, Choices(alternatives_of(*rule).size()));
    change.children[0] = {.rule = variable.rule};
    edits.push_back(with_body(
        program, {rule->type == Type::Statement ? change : kept_in(first_result(), change)}));
  }
  return edits;
}

/// A variable that the body has lost would only be returned as it came.
void forget_unmentioned(Program& program) {
  std::set<const Rule*> mentioned;
  visit(program, [&](const Node& node, const Site&) { mentioned.insert(node.rule); });
  for (Variable& variable : program.variables)
    variable.is_returned &= mentioned.contains(variable.rule) || program.body.children.empty();
}

constexpr std::array<reducer::Pass<Program>, 9> kPasses{
    drop_calls_and_options, keep_one_statement,        drop_statements,
    isolate_expressions,    simplify_expressions,      simplify_variables,
    try_other_values,       change_a_variable_plainly, choose_the_first};

}  // namespace

const Rule* plainest_change_of(Type type) {
  for (const auto& [changed, name] : kPlainestChanges) {
    if (changed == type) return &rule_named(name);
  }
  return nullptr;
}

reducer::Reduction<Program> reduce(const Program& program, const reducer::Goal<Program>& goal) {
  const auto admit = [](Program edit, const Program& best) {
    forget_unmentioned(edit);
    std::optional<Program> valid = validated(std::move(edit));
    return valid && complexity_of(*valid) < complexity_of(best) ? valid : std::nullopt;
  };
  return reducer::search<Program>(program, kPasses, admit, goal);
}

}  // namespace torchrift::language
