#include "generators/drafting.h"

#include <algorithm>

#include "generators/numbers.h"
#include "program/contract.h"
#include "program/layout.h"
#include "program/ops/parameters.h"
#include "program/weights.h"

namespace torchrift::generators {
namespace {

/// Whether the shapes broadcast, and unless `may_grow`, to `subject` itself.
bool broadcasts(const Shape& other, const Shape& subject, bool may_grow) {
  if (other.size() > subject.size() && !may_grow) return false;
  for (auto a = other.rbegin(), b = subject.rbegin(); a != other.rend() && b != subject.rend();
       ++a, ++b) {
    if (*a != *b && *a != 1 && !(may_grow && *b == 1)) return false;
  }
  return true;
}

class BuilderDraft : public Draft {
 public:
  BuilderDraft(Builder& builder, ValueId subject, Form form, Builder::Place place)
      : Draft(builder.rng(), subject, builder.machine().type_of(subject)),
        builder_(builder),
        form_(form),
        place_(place) {}

  ValueId tensor(const Shape& shape, DType dtype) override {
    const Type wanted{dtype, shape};
    return earlier_or_new(wanted, [&](const Type& other) { return other == wanted; });
  }

  ValueId partner(Domain domain, bool same_dtype) override {
    const Type wanted{same_dtype ? type.dtype : builder_.policy().dtype(rng, domain),
                      ops::draw_broadcast_source(rng, type.shape)};
    return earlier_or_new(wanted, [&](const Type& other) {
      return (same_dtype ? other.dtype == type.dtype : contains(domain, other.dtype)) &&
             broadcasts(other.shape, type.shape, form_ != Form::InPlace);
    });
  }

  ValueId indices(const Shape& shape, int64_t low, int64_t high) override {
    if (const auto computed = computed_indices(shape, low, high)) return *computed;
    return builder_.add_input({builder_.new_id(),
                               {DType::Int64, shape},
                               Fill::Integers,
                               {rng.between(0, 99), low, high}});
  }

  ValueId constant(const Shape& shape, DType dtype, List values) override {
    return builder_.add_input({builder_.new_id(), {dtype, shape}, Fill::Values, std::move(values)});
  }

  Argument count(int64_t literal) override {
    const auto computed = computes() ? add_integer(builder_, literal) : std::nullopt;
    return computed ? Argument(*computed) : literal;
  }

  Argument number(const Argument& literal) override {
    if (const auto computed =
            computes() ? add_number(builder_, literal.as<double>() != nullptr) : std::nullopt)
      return *computed;
    if (literal.as<bool>() != nullptr || !rng.chance(weights::scalars::kPassedAsInput))
      return literal;
    const DType dtype = literal.as<double>() != nullptr ? DType::Float64 : DType::Int64;
    return builder_.add_input(
        {builder_.new_id(), {.dtype = dtype, .is_number = true}, Fill::Values, List(1, literal)});
  }

  ValueId scratch(const Shape& shape, double value) override {
    return builder_.add_private(
        {.type = {type.dtype, shape}, .fill = Fill::Full, .arguments = List(1, value)});
  }

  Argument training() override {
    return is_module(builder_.program()) ? Argument(builder_.training_flag())
                                         : Argument(rng.chance(weights::scalars::kTrainingLiteral));
  }

  Argument size(int64_t dim) override {
    const Statement query{
        .op = find_operator("size"), .arguments = {subject, dim}, .result = builder_.new_id()};
    if (place_ == Builder::Place::Body && rng.chance(weights::scalars::kSizeAskedAtRunTime) &&
        builder_.add(query))
      return query.result;
    return count(type.shape.at(dim));
  }

 private:
  /// From wider integers, by arithmetic whose range the compiler tracks.
  std::optional<ValueId> computed_indices(const Shape& shape, int64_t low, int64_t high) {
    if (place_ != Builder::Place::Body || !rng.chance(weights::indices::kComputed))
      return std::nullopt;
    const auto apply = [&](const char* name, List arguments) {
      const Statement statement{.op = find_operator(name),
                                .arguments = std::move(arguments),
                                .result = builder_.new_id()};
      builder_.add(statement);
      return statement.result;
    };
    ValueId value = shape.size() == 1 && rng.chance(weights::indices::kFromArange)
                        ? apply("mul", {apply("arange", {shape[0]}), rng.pick({1, -1, 2, -3})})
                        : builder_.add_private({.type = {DType::Int64, shape},
                                                .fill = Fill::Integers,
                                                .arguments = {rng.between(0, 99), -9, 10}});
    if (rng.chance(weights::indices::kClampedOverWrapped)) {
      value = apply("clamp", {value, low, high - 1});
    } else {
      value = apply("remainder", {value, high - low});
      if (low != 0) value = apply("add", {value, low});
    }
    return builder_.is_defined(value) ? std::optional(value) : std::nullopt;
  }

  bool computes() {
    return place_ == Builder::Place::Body && builder_.policy().computes_numbers &&
           !builder_.draws_weights && rng.chance(weights::numbers::kInPlaceOfLiteral);
  }

  ValueId earlier_or_new(const Type& wanted, const std::function<bool(const Type&)>& fits) {
    if (builder_.draws_weights) return builder_.add_private(builder_.policy().input(rng, wanted));
    const bool may_be_subject = rng.chance(weights::operands::kSubjectAgain);
    const auto earlier = builder_.pick([&](ValueId id, const Type& other) {
      return (may_be_subject || id != subject) && fits(other);
    });
    return earlier && rng.chance(weights::operands::kEarlierOperand)
               ? *earlier
               : builder_.new_argument(wanted);
  }

  Builder& builder_;
  Form form_;
  Builder::Place place_;
};

/// Makes the forward call, and passes its results where the statement has None. When that call is
/// refused, so is the statement.
void supply(Builder& builder, Draft& draft, const Forward& forward, Statement& statement) {
  Operands operands;
  for (const Argument& argument : statement.arguments) {
    const auto* id = argument.as<ValueId>();
    if (id != nullptr && !builder.is_defined(*id)) return;
    operands.push_back({argument, id != nullptr ? builder.machine().type_of(*id).shape : Shape{}});
  }
  Statement call{.op = find_operator(forward.name), .arguments = forward.arguments(operands)};
  const auto add = [&](int64_t element) {
    if (call.op->elements > 0) call.element = element;
    call.result = builder.new_id();
    return builder.add(call);
  };
  if (statement.arguments[0] == None{}) {
    if (!add(0)) return;
    const Type output = builder.machine().type_of(call.result);
    builder.take_back(builder.program().body.size() - 1);
    statement.arguments[0] = draft.tensor(output.shape, output.dtype);
  }
  for (const Forward::Saved& saved : forward.saved) {
    if (add(saved.element)) statement.arguments.at(saved.position) = call.result;
  }
}

}  // namespace

Statement draw_statement(Builder& builder, const Operator& op, Form form, ValueId subject,
                         Builder::Place place) {
  BuilderDraft draft(builder, subject, form, place);
  Statement statement{.op = &op, .form = form};
  for (const Parameter& parameter : op.parameters) {
    if (parameter.keyword.empty()) {
      statement.arguments.push_back(parameter.draw(draft));
    } else if (builder.rng().chance(parameter.chance)) {
      statement.keywords.push_back({parameter.keyword, parameter.draw(draft)});
    }
  }
  if (op.contract && !op.contract->forward.name.empty())
    supply(builder, draft, op.contract->forward, statement);
  if (op.elements > 0) statement.element = builder.rng().between(0, op.elements - 1);
  return statement;
}

}  // namespace torchrift::generators
