#include "generators/language/drawing.h"

#include <algorithm>
#include <cmath>

#include "program/weights.h"

namespace torchrift::language {
namespace {

namespace odds = weights::language;

constexpr int kRivals = 5;

/// A rule with many choices has more to show.
double weight_of(const Rule& rule) {
  double alternatives = 1;
  for (const auto& choice : alternatives_of(rule))
    alternatives += static_cast<double>(choice.size()) - 1;
  const bool has_own_place = !rule.fits(0);
  return std::sqrt(alternatives) * (has_own_place ? odds::kRuleInItsPlace : 1) *
         (rule.is(kBreaksGraph) ? odds::kGraphBreak : 1);
}

using Weighted = std::vector<std::pair<const Rule*, double>>;

/// Without the variables. `are_leaves` asks for the plain rules, and otherwise for the rest.
const Weighted& candidates(const Site& site, bool are_leaves) {
  static std::map<std::tuple<Type, Scope, bool>, Weighted> known;
  const auto [entry, is_new] = known.try_emplace({site.hole.type, site.scope, are_leaves});
  if (!is_new) return entry->second;
  for (const Rule* rule : rules()) {
    const bool is_out_of_place = rule->is(kBreaksGraph) && (site.scope & kBetweenCalls) != 0;
    if (rule->is(kVariable) || rule->is(kPlain) != are_leaves || !site.takes(*rule) ||
        is_out_of_place)
      continue;
    entry->second.emplace_back(rule, weight_of(*rule));
  }
  return entry->second;
}

}  // namespace

bool has_within(const Node& node, Flags flag) {
  return node.rule->is(flag) || std::ranges::any_of(node.children, [&](const Node& child) {
           return has_within(child, flag);
         });
}

Drawing::Drawing(Rng& rng, const Program& program, Interest interest)
    : rng_(rng), interest_(std::move(interest)) {
  for (const Variable& variable : program.variables) used_.insert(variable.rule);
}

const Rule* Drawing::variable(const Site& site) {
  Weighted fitting;
  for (const Rule& rule : variable_rules()) {
    if (!site.takes(rule) || (allowed_ && !allowed_->contains(&rule))) continue;
    // Each result gets a variable of its own.
    if (rule.type == Type::Other && used_.insert(&rule).second) return &rule;
    fitting.emplace_back(&rule, used_.contains(&rule) ? odds::kVariableInUse : 1);
  }
  return fitting.empty() ? nullptr : *used_.insert(rng_.weighted(fitting)).first;
}

Node Drawing::compound(const Site& site) {
  const Weighted& all = candidates(site, false);
  if (all.empty()) return leaf(site);
  Node best = head(*rng_.weighted(all));
  for (int rivals = interest_ ? kRivals : 0; rivals > 0; --rivals) {
    if (Node rival = head(*rng_.weighted(all)); interest_(rival) > interest_(best))
      best = std::move(rival);
  }
  return with_children(std::move(best), site);
}

Node Drawing::leaf(const Site& site) {
  const bool needs_variable = site.hole.use != Hole::Use::Value;
  if (needs_variable || rng_.chance(odds::kVariableAsLeaf)) {
    if (const Rule* rule = variable(site)) return {.rule = rule};
  }
  if (needs_variable || site.depth > odds::kDeepestExpression) return plainest(site.hole);
  return draw(*rng_.weighted(candidates(site, true)), site);
}

Node Drawing::block(const Site& site) {
  Node node = block_of();
  Site inner = site.within({Type::Statement});
  for (int64_t count = rng_.between(1, 2); count > 0; --count)
    node.children.push_back(statement(inner));
  return node;
}

Node Drawing::draw(const Site& site) {
  if (site.hole.type == Type::Block) return block(site);
  if (site.hole.type == Type::Statement) return statement(site);
  const bool may_grow = site.hole.use == Hole::Use::Value && site.depth <= odds::kDeepestExpression;
  return may_grow && rng_.chance(odds::kCompound) ? compound(site) : leaf(site);
}

Node Drawing::head(const Rule& rule) {
  Node node{.rule = &rule};
  for (const auto& alternatives : alternatives_of(rule))
    node.choices.push_back(rng_.below(alternatives.size()));
  return node;
}

Node Drawing::with_children(Node head, const Site& site) {
  for (const Hole& hole : head.spelling().holes) head.children.push_back(draw(site.within(hole)));
  return head;
}

Node Drawing::draw(const Rule& rule, const Site& site) { return with_children(head(rule), site); }

Node Drawing::use_of_an_object(const Site& site) {
  Node use =
      draw(rule_named(rng_.chance(odds::kMethodOverAttribute) ? "method call" : "attribute"), site);
  const Site object = site.of_child(use, 0);
  if (!use.children[0].rule->is(kVariable)) use.children[0] = compound(object);
  return use;
}

Node Drawing::statement(const Site& site) {
  const bool is_outermost = site.depth <= 1;
  Node node;
  if (rng_.chance(odds::kKeepsAResult) || site.depth > odds::kDeepestStatement) {
    const Site value = site.within({Type::Any});
    node = kept_in(*leaf(site.within({Type::Other, Hole::Use::Assigned})).rule,
                   rng_.chance(odds::kUsesAnObject) ? use_of_an_object(value) : compound(value));
  } else if (rng_.chance(odds::kAssigns)) {
    node = draw(rule_named("assignment"), site);
  } else {
    node = compound(site);
  }
  if (!has_within(node, kRaises) ||
      !rng_.chance(is_outermost ? odds::kGuarded : odds::kGuardedWithin))
    return node;
  return {.rule = &rule_named("try"),
          .children = {block_of({std::move(node)}),
                       leaf(site.within({Type::Other, Hole::Use::Assigned}))}};
}

}  // namespace torchrift::language
