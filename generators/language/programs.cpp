#include "generators/language/programs.h"

#include <algorithm>

#include "program/weights.h"

namespace torchrift::language {
namespace {

namespace odds = weights::language;

constexpr int kTriesForAChange = 200;
constexpr Site kInBody{.hole = {Type::Statement}, .depth = 1};

Origin draw_origin(Rng& rng, Type type) {
  if (type == Type::Other && rng.chance(odds::kResultIsLocal)) return Origin::Local;
  std::vector<std::pair<Origin, double>> origins;
  for (const double weight : odds::kOrigins)
    origins.emplace_back(static_cast<Origin>(origins.size()), weight);
  return rng.weighted(origins);
}

/// It may mention the variables before it, so that one object has two origins.
Node draw_first_value(const Program& program, const Variable& variable, Rng& rng) {
  const Type type = variable.rule->type;
  if (type == Type::Other) return variable.first_value;
  std::set<const Rule*> earlier;
  for (const Variable* other = &program.variables[1]; other < &variable; ++other) {
    if (variable.origin == Origin::Local || other->origin != Origin::Local)
      earlier.insert(other->rule);
  }
  Drawing drawing(rng, program);
  drawing.confine_to(std::move(earlier));
  const Site site{.hole = {type}, .scope = kBetweenCalls, .depth = odds::kDeepestExpression - 1};
  Node value = drawing.draw(site);
  // What has a class of its own is rarely drawn otherwise.
  for (int tries = type == Type::Obj ? 4 : 0; tries > 0 && value.rule->is(kPlain); --tries)
    value = drawing.draw(site);
  return has_within(value, kRaises) ? variable.first_value : value;
}

bool is_assigned(const Program& program, const Rule* variable) {
  bool found = false;
  visit(program, [&](const Node& node, const Site& site) {
    found |= node.rule == variable && site.hole.use == Hole::Use::Assigned;
  });
  return found;
}

/// Gives an origin and a first value to each variable that `before` lacks.
std::optional<Program> completed(Program draft, const Program& before, Rng& rng) {
  std::optional<Program> program = validated(std::move(draft));
  if (!program) return std::nullopt;
  for (Variable& variable : std::span(program->variables).subspan(1)) {
    if (before.variable(variable.rule) != nullptr) continue;
    variable.origin = draw_origin(rng, variable.rule->type);
    variable.first_value = draw_first_value(*program, variable, rng);
    const bool is_hidden =
        variable.origin == Origin::Local ||
        (variable.origin == Origin::Argument && is_assigned(*program, variable.rule));
    variable.is_returned = rng.chance(is_hidden ? odds::kReturnsHidden : odds::kReturnsVisible);
  }
  return validated(std::move(*program));
}

/// Another call, after a change to something that the function can see.
Program with_another_call(Program program, Rng& rng) {
  std::set<const Rule*> visible;
  for (const Variable& variable : program.variables) {
    if (variable.origin != Origin::Local && variable.rule->type != Type::Other)
      visible.insert(variable.rule);
  }
  Drawing drawing(rng, program);
  drawing.confine_to(visible);
  program.changes.push_back(block_of());
  const int64_t wanted = rng.between(0, 3);
  const Site site{.hole = {Type::Statement}, .scope = kBetweenCalls, .depth = 3};
  std::vector<Node>& statements = program.changes.back().children;
  for (int tries = 0; tries < kTriesForAChange && std::ssize(statements) < wanted; ++tries) {
    Node statement = rng.chance(odds::kChangeAssigns) ? drawing.draw(rule_named("assignment"), site)
                                                      : drawing.statement(site);
    bool fits = !statement.children.empty() && visible.contains(statement.children[0].rule);
    visit(statement, site, [&](const Node& node, const Site&) {
      fits &=
          node.type() != Type::Block && (!node.rule->is(kVariable) || visible.contains(node.rule));
    });
    if (fits && (!has_within(statement, kRaises) || rng.chance(odds::kRiskyChange)))
      statements.push_back(std::move(statement));
  }
  return program;
}

void insert_anywhere(Program& program, Node statement, Rng& rng) {
  std::vector<Node>& body = program.body.children;
  body.insert(body.begin() + rng.between(0, std::ssize(body)), std::move(statement));
}

Program with_a_new_part(const Program& program, Rng& rng) {
  std::vector<std::pair<const Node*, Site>> places;
  visit(program.body, {.hole = {Type::Block}}, [&](const Node& node, const Site& site) {
    if (site.depth > 0) places.emplace_back(&node, site);
  });
  if (places.empty()) return program;
  const auto [node, site] = rng.pick(places);
  Drawing drawing(rng, program);
  if (node->choices.empty() || rng.chance(odds::kMutantIsRedrawn))
    return replaced(program, *node, drawing.draw(site));
  Choices choices = node->choices;
  const size_t which = rng.below(choices.size());
  choices[which] = rng.below(alternatives_of(*node->rule)[which].size());
  return replaced(program, *node, with_choices(*node, choices));
}

std::optional<Program> unless_same(std::optional<Program> mutant, const Program& parent) {
  return mutant == parent ? std::nullopt : std::move(mutant);
}

}  // namespace

Program generate(Rng& rng, const Interest& interest) {
  while (true) {
    Program draft;
    Drawing drawing(rng, draft, interest);
    for (int64_t count = rng.between(odds::kFewestStatements, odds::kMostStatements); count > 0;
         --count)
      draft.body.children.push_back(drawing.statement(kInBody));
    if (rng.chance(odds::kDynamic)) draft.options.emplace("dynamic");
    if (has_within(draft.body, kDifferentiates) && rng.chance(odds::kTracesAutograd))
      draft.options.emplace("traced_autograd");
    if (has_within(draft.body, kBreaksGraph) && rng.chance(odds::kNestsGraphBreaks))
      draft.options.emplace("nested_graph_breaks");
    std::optional<Program> program = completed(std::move(draft), {}, rng);
    while (program && rng.chance(odds::kAnotherCall))
      program = validated(with_another_call(std::move(*program), rng));
    if (program) return std::move(*program);
  }
}

std::optional<Program> mutate(const Program& program, Rng& rng) {
  Program mutant = program;
  std::vector<Node>& body = mutant.body.children;
  switch (rng.below(6)) {
    case 0:
      if (std::ssize(body) >= odds::kMostStatements)
        body.erase(body.begin() + rng.between(0, std::ssize(body) - 1));
      insert_anywhere(mutant, Drawing(rng, program).statement(kInBody), rng);
      break;
    case 1:
      for (Variable& variable : mutant.variables)
        variable.origin = draw_origin(rng, variable.rule->type);
      break;
    case 2:
      if (mutant.changes.size() > 1) mutant.changes.clear();
      mutant = with_another_call(std::move(mutant), rng);
      break;
    case 3:
      mutant.variables.clear();
      return unless_same(completed(std::move(mutant), {}, rng), program);
    default:
      mutant = with_a_new_part(program, rng);
  }
  return unless_same(completed(std::move(mutant), program, rng), program);
}

std::optional<Program> cross(const Program& first, const Program& second, Rng& rng) {
  Program child = first;
  std::erase_if(child.body.children, [&](const Node&) { return rng.chance(0.5); });
  for (const Node& statement : second.body.children) {
    if (rng.chance(0.5)) insert_anywhere(child, statement, rng);
  }
  if (child.body.children.empty()) return std::nullopt;
  return unless_same(completed(std::move(child), first, rng), first);
}

}  // namespace torchrift::language
