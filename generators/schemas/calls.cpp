#include "generators/schemas/calls.h"

#include <algorithm>
#include <map>

#include "generators/builder.h"
#include "program/weights.h"

namespace torchrift::generators {
namespace {

namespace odds = weights::schemas;

/// By ATen's name, so that an operator with few accepted calls is drawn as often as any.
std::map<std::string, std::vector<AcceptedCall>> offered;

ValueId operand_of_type(Builder& builder, const Type& type) {
  const auto fits = [&](ValueId id) {
    return builder.is_defined(id) && builder.machine().type_of(id) == type &&
           !builder.machine().requires_grad(id);
  };
  if (const auto earlier = builder.pick([&](ValueId id, const Type&) { return fits(id); });
      earlier && builder.rng().chance(weights::operands::kEarlierOperand))
    return *earlier;
  Input input = builder.policy().input(builder.rng(), type);
  input.id = builder.new_id();
  input.requires_grad = false;
  builder.add_input(input);
  if (!builder.rng().chance(odds::kComputedOperand)) return input.id;
  const Operator* op = draw_operator(builder.rng(), Form::Plain, Category::Pointwise);
  const std::optional<ValueId> computed = builder.add_drawn(*op, Form::Plain, input.id);
  return computed && fits(*computed) ? *computed : input.id;
}

}  // namespace

void offer(std::vector<AcceptedCall> calls) {
  offered.clear();
  for (AcceptedCall& call : calls)
    offered[aten_name(*call.statement.op)].push_back(std::move(call));
}

bool is_offered(const Statement& statement, const builtin::Machine& machine) {
  const auto calls = offered.find(aten_name(*statement.op));
  if (calls == offered.end()) return false;
  AcceptedCall own{statement};
  own.statement.result = {};
  own.statement.region = 0;
  for_each_leaf(own.statement, [&](Argument& leaf) {
    auto* id = leaf.as<ValueId>();
    if (id == nullptr) return;
    own.operands.push_back(machine.type_of(*id));
    id->index = static_cast<int>(own.operands.size()) - 1;
  });
  return std::ranges::any_of(calls->second, [&](const AcceptedCall& call) {
    return call.statement == own.statement && call.operands == own.operands;
  });
}

bool maybe_add_offered_call(Builder& builder) {
  Rng& rng = builder.rng();
  const double share = odds::kStepForEachOperator * static_cast<double>(offered.size());
  if (offered.empty() || !rng.chance(std::min(share, odds::kMostSteps))) return false;
  const auto calls = std::next(offered.begin(), rng.between(0, std::ssize(offered) - 1));
  AcceptedCall call = rng.pick(calls->second);
  for_each_leaf(call.statement, [&](Argument& leaf) {
    if (auto* id = leaf.as<ValueId>()) *id = operand_of_type(builder, call.operands.at(id->index));
  });
  call.statement.result = builder.new_id();
  return builder.add(call.statement);
}

}  // namespace torchrift::generators
