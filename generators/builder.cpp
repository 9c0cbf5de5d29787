#include "generators/builder.h"

#include <algorithm>
#include <cmath>

#include "executors/builtin/fatal.h"
#include "generators/drafting.h"
#include "generators/schemas/calls.h"
#include "program/special_operators.h"
#include "program/weights.h"

namespace torchrift::generators {
namespace {

constexpr int kAttempts = 4;
constexpr int64_t kMostInOperand = 1 << 16;
/// The compiler unrolls a recurrent network.
constexpr int64_t kMostRecurrentSteps = 5;

bool is_extreme(const Input& input) {
  return input.fill == Fill::Values &&
         std::ranges::any_of(input.arguments, [](const Argument& value) {
           const double size = std::abs(value.number().value_or(0));
           return std::isfinite(size) && size > 0 && (size > 0x1p15 || size < 0x1p-15);
         });
}

/// A sum of extremes overflows by its order, and an integer's overflow is undefined in C++.
bool takes_extremes(const Operator& op, DType dtype) {
  const bool may_overflow = op.rounding != Rounding::Never || op.name == "neg" ||
                            op.name == "abs" || op.name == "lcm" || op.name == "gcd" ||
                            op.name.ends_with("shift");
  return !may_overflow || op.category == Category::Cast ||
         (op.category == Category::Pointwise && is_float(dtype));
}

/// The others give a result for each element, or take a time that grows with the square.
bool takes_large_tensors(const Operator& op) {
  if (op.has(Hazard::Contract) || op.name.starts_with("multilabel")) return false;
  if (op.category == Category::Layer) return op.name.ends_with("_norm") || op.name == "linear";
  if (op.category == Category::Matmul) return op.rounding == Rounding::Relative;
  return op.elements == 0 || (op.category != Category::View && op.category != Category::Shape);
}

}  // namespace

Builder::Builder(Rng& rng, std::string family, ValueId first_id)
    : rng_(rng), policy_(rng), program_{.family = std::move(family)}, next_id_(first_id.index) {
  machine_.begin_call();
}

ValueId Builder::add_input(const Input& input) {
  // A refused input stays undefined, so the statements that use it are refused in turn.
  const int64_t most =
      input.fill == Fill::Values ? builtin::kMostListed : std::max(most_elements, kMostInOperand);
  if (element_count(input.type.shape) > most || machine_.define(input)) return input.id;
  holds_extremes_ |= is_extreme(input);
  program_.inputs.push_back(input);
  if (!input.type.is_number) pool_.push_back(input.id);
  return input.id;
}

ValueId Builder::add_private(Input input) {
  input.id = new_id();
  add_input(input);
  std::erase(pool_, input.id);
  return input.id;
}

ValueId Builder::training_flag() {
  const auto flag = std::ranges::find(program_.inputs, "training", &Input::access);
  if (flag != program_.inputs.end()) return flag->id;
  return add_private({.type = {.dtype = DType::Bool, .is_number = true},
                      .fill = Fill::Values,
                      .arguments = List(1, rng_.chance(weights::modules::kInTraining)),
                      .access = "training"});
}

ValueId Builder::new_argument(const Type& type) {
  Type base = type;
  Statement view;
  if (type.rank() == 4 && rng_.chance(weights::layouts::kChannelsLast)) {  // channels-last
    std::rotate(base.shape.begin() + 1, base.shape.begin() + 2, base.shape.end());
    view = {.op = find_operator("permute"), .arguments = List(1, Shape{0, 3, 1, 2})};
  } else if (type.rank() > 0 && rng_.chance(weights::layouts::kStrided)) {
    const int64_t dim = rng_.between(0, type.rank() - 1);
    if (dim > 0 && rng_.chance(weights::layouts::kTransposed)) {
      std::swap(base.shape[dim], base.shape[dim - 1]);
      view = {.op = find_operator("transpose"), .arguments = {dim - 1, dim}};
    } else if (rng_.chance(weights::layouts::kExpanded)) {
      base.shape[dim] = 1;
      view = {.op = find_operator("expand"), .arguments = {Argument(type.shape)}};
    } else {
      const bool has_gaps = rng_.chance(weights::layouts::kSliceWithGaps);
      base.shape[dim] += has_gaps ? type.shape[dim] : 1;
      List index(dim, Slice{});
      index.emplace_back(has_gaps ? Slice{.step = 2} : Slice{.start = 1});
      view = {.op = find_operator("getitem"), .arguments = List(1, index)};
    }
  }
  Input input = policy_.input(rng_, base);
  input.id = new_id();
  add_input(input);
  if (view.op == nullptr || !is_defined(input.id)) return input.id;
  view.arguments.insert(view.arguments.begin(), input.id);
  view.result = new_id();
  if (!add(view, Place::Setup)) return input.id;
  std::erase(pool_, input.id);
  return view.result;
}

ValueId Builder::any_argument() {
  return new_argument({policy_.dtype(rng_), policy_.shape(rng_, 0, kHighestRank)});
}

const Operator* Builder::draw_by_policy(Form form) const {
  return draw_operator(rng_, form, policy_.category(rng_));
}

bool Builder::suits_its_operands(const Statement& statement) const {
  const Operator& op = *statement.op;
  const std::vector<ValueId> operands = operands_of(statement);
  return std::ranges::all_of(operands, [&](ValueId id) {
    if (!is_defined(id)) return false;
    const Type type = machine_.type_of(id);
    const bool is_long = op.has(Hazard::Recurrence) && id == operands[0] && type.rank() == 3 &&
                         type.shape[1] > kMostRecurrentSteps;
    // On the CPU it has no backward pass, and no kernel for float64.
    if (is_flex_attention(op) && (machine_.requires_grad(id) || type.dtype == DType::Float64 ||
                                  element_count(type.shape) == 0))
      return false;
    return !is_long && (!holds_extremes_ || takes_extremes(op, type.dtype)) &&
           (element_count(type.shape) <= kMostElements || takes_large_tensors(op));
  });
}

bool Builder::runs(const Statement& statement) {
  if (!suits_its_operands(statement)) return false;
  if (statement.op->is_from_schema && !is_offered(statement, machine_)) return false;
  const builtin::InHand in_hand(program_);
  in_hand->program.body.emplace_back(statement).region =
      program_.body.empty() ? 0 : program_.body.back().region;
  ++in_hand->statements;
  const std::optional<builtin::Refusal> refusal = machine_.execute(statement);
  if (refusal && refusal->is_fatal && !fatal_) fatal_ = in_hand->fatal_part();
  return !refusal;
}

bool Builder::add(Statement statement, Place place, bool keeps_region) {
  if (!runs(statement)) return false;
  // A write has happened by now, so it is kept whatever it wrote.
  if (!statement.writes()) {
    statement.type = machine_.type_of(statement.result);
    if (element_count(statement.type.shape) > most_elements || statement.type.rank() > kHighestRank)
      return false;
    if (!policy_.allows_non_finite && !machine_.is_finite(statement.result)) return false;
    if (!statement.type.is_number) pool_.push_back(statement.result);
  }
  if (place == Place::Body && !keeps_region)
    statement.region = program_.body.empty() ? 0 : program_.body.back().region;
  (place == Place::Setup ? program_.setup : program_.body).push_back(std::move(statement));
  return true;
}

std::optional<ValueId> Builder::add_drawn(const Operator& op, Form form,
                                          std::optional<ValueId> subject, Place place,
                                          std::optional<ValueId> result) {
  if (subject && (!is_defined(*subject) || !op.accepts(machine_.type_of(*subject))))
    return std::nullopt;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const size_t pool_size = pool_.size();
    Statement statement =
        draw_statement(*this, op, form, subject ? *subject : draw_subject(op), place);
    statement.result = result ? *result : new_id();
    if ((form != Form::Out || direct_output(statement)) && add(statement, place)) {
      return statement.writes() ? statement.destination() : statement.result;
    }
    pool_.resize(pool_size);
  }
  return std::nullopt;
}

void Builder::take_back(size_t position) {
  for (; program_.body.size() > position; program_.body.pop_back())
    std::erase(pool_, program_.body.back().result);
  // A random operator that is gone must not keep out the next.
  if (std::ranges::none_of(program_.body, [](const Statement& statement) {
        return statement.op->has(Hazard::Random) || statement.op->has(Hazard::Dropout);
      }))
    machine_.begin_call();
}

double Builder::add_best_of(int attempts, const std::function<void()>& attempt) {
  const size_t position = program_.body.size();
  Block best;
  double most = 0;
  for (; attempts > 0; --attempts) {
    attempt();
    const Block added(program_.body.begin() + static_cast<ptrdiff_t>(position),
                      program_.body.end());
    double own = 0;
    for (const Statement& statement : added) own = std::max(own, interest(program_, statement));
    if (!added.empty() && (best.empty() || own > most))
      std::tie(best, most) = std::pair(added, own);
    take_back(position);
  }
  for (const Statement& statement : best) add(statement);
  return most;
}

/// Runs the plain form to learn the result's type, then sends the result to a tensor of that type.
bool Builder::direct_output(Statement& statement) {
  statement.form = Form::Plain;
  if (!runs(statement)) return false;
  const Type type = machine_.type_of(statement.result);
  if (element_count(type.shape) > most_elements) return false;
  const auto earlier = pick([&](ValueId, const Type& other) { return other == type; });
  statement.form = Form::Out;
  statement.keywords.push_back({"out", earlier && rng_.chance(weights::operands::kEarlierOut)
                                           ? *earlier
                                           : new_argument(type)});
  return true;
}

ValueId Builder::draw_subject(const Operator& op) {
  const auto earlier = pick([&](ValueId, const Type& type) { return op.accepts(type); });
  if (earlier && rng_.chance(weights::operands::kEarlierSubject)) return *earlier;
  return new_argument(
      {policy_.dtype(rng_, op.domain), policy_.shape(rng_, op.least_rank, op.greatest_rank)});
}

std::optional<ValueId> Builder::pick(const std::function<bool(ValueId, const Type&)>& filter) {
  std::vector<ValueId> matches;
  for (const ValueId id : pool_) {
    if (filter(id, machine_.type_of(id))) matches.push_back(id);
  }
  if (matches.empty()) return std::nullopt;
  return rng_.chance(weights::operands::kLatestValue) ? matches.back() : rng_.pick(matches);
}

bool Builder::is_defined(ValueId id) const {
  return program_.find_input(id) != nullptr || program_.find_definition(id) != nullptr;
}

}  // namespace torchrift::generators
