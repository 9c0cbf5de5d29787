#include "generators/numbers.h"

#include "program/weights.h"

namespace torchrift::generators {
namespace {

namespace odds = weights::numbers;

using Maybe = std::optional<ValueId>;

Maybe add(Builder& builder, const char* name, Maybe first, List rest = {}) {
  if (!first) return std::nullopt;
  rest.insert(rest.begin(), *first);
  const Statement statement{
      .op = find_operator(name), .arguments = std::move(rest), .result = builder.new_id()};
  return builder.add(statement) ? Maybe(statement.result) : std::nullopt;
}

int64_t value_of(const Builder& builder, ValueId number) {
  return std::get<int64_t>(builder.machine().as_input(number).arguments.at(0).content);
}

/// A tensor that starts with `value`, and whose other elements take its place after a refill.
Maybe read_from_a_list(Builder& builder, DType dtype, double value) {
  Rng& rng = builder.rng();
  List values{literal_for(dtype, value)};
  for (int64_t more = rng.between(0, 2); more > 0; --more)
    values.push_back(literal_for(dtype, value + rng.pick({-2, -1, 1})));
  const bool is_single = values.size() == 1;
  const ValueId list =
      builder.add_private({.type = {dtype, is_single ? Shape{} : Shape{std::ssize(values)}},
                           .fill = Fill::Values,
                           .arguments = values});
  if (is_single) return add(builder, "item", list);
  if (rng.chance(odds::kToListOverItem)) return add(builder, "tolist", list, {0});
  return add(builder, "item", add(builder, "getitem", list, List(1, List(1, 0))));
}

/// A size, a count or an extreme of a tensor that the function has.
Maybe read_from_a_tensor(Builder& builder, bool may_be_real) {
  Rng& rng = builder.rng();
  const Maybe tensor = builder.pick([](ValueId, const Type& type) { return type.rank() > 0; });
  if (!tensor) return std::nullopt;
  const Type type = builder.machine().type_of(*tensor);
  switch (rng.below(5)) {
    case 0:
      return add(builder, rng.pick({"size", "size", "sym_size"}), tensor,
                 {rng.between(0, type.rank() - 1)});
    case 1:
      return add(builder, rng.pick({"numel", "numel", "sym_numel"}), tensor);
    case 2:
      return add(builder, "size", add(builder, "nonzero", add(builder, "gt", tensor, {0})), {0});
    case 3:
      if (may_be_real || !is_float(type.dtype))
        return add(builder, "item", add(builder, rng.pick({"amax", "amin", "sum"}), tensor));
      [[fallthrough]];
    default:
      return add(builder, "item", add(builder, "count_nonzero", tensor));
  }
}

/// What is computed from a number may hide that it is wrong, as a remainder or a bound does.
void show(Builder& builder, ValueId number) {
  add(builder, "add", builder.add_private({.type = {DType::Float32, {2}}, .fill = Fill::Arange}),
      {number});
}

Maybe with_arithmetic(Builder& builder, Maybe number, bool may_be_real) {
  Rng& rng = builder.rng();
  if (number && rng.chance(odds::kShownAsRead)) show(builder, *number);
  const auto is_real = [&] { return builder.machine().type_of(*number).dtype == DType::Float64; };
  while (number && rng.chance(odds::kAnotherStep)) {
    const Maybe next =
        rng.chance(odds::kUnaryOverBinary)
            ? add(builder,
                  is_real() ? rng.pick({"python_abs", "python_round", "python_sqrt"})
                            : rng.pick({"python_abs", "python_float", "python_sqrt"}),
                  number)
            : add(builder,
                  rng.pick({"python_add", "python_sub", "python_sub", "python_mul",
                            "python_truediv", "python_floordiv", "python_mod", "python_max",
                            "python_min"}),
                  number, {rng.pick({2, 2, 3, 5, -2, -3})});
    if (next) number = next;
  }
  if (!number || may_be_real || !is_real()) return number;
  return add(builder, rng.pick({"python_int", "python_round", "python_floor", "python_ceil"}),
             number);
}

Maybe add_question(Builder& builder, ValueId tensor) {
  const std::string name =
      builder.rng().pick({"is_complex", "is_floating_point", "is_nonzero", "is_signed"});
  return add(builder, name.c_str(),
             name == "is_nonzero" ? add(builder, "count_nonzero", tensor) : tensor);
}

Maybe add_comparison(Builder& builder) {
  const Maybe number = add_number(builder, false);
  if (!number) return std::nullopt;
  return add(builder, "python_gt", number,
             {value_of(builder, *number) - builder.rng().between(0, 1)});
}

}  // namespace

std::optional<ValueId> add_number(Builder& builder, bool may_be_real) {
  Rng& rng = builder.rng();
  if (!rng.chance(odds::kListOverTensor))
    return with_arithmetic(builder, read_from_a_tensor(builder, may_be_real), may_be_real);
  const bool is_real = rng.chance(odds::kListOfReals);
  const DType dtype = is_real ? rng.pick({DType::Float32, DType::Float64})
                              : rng.pick({DType::Int64, DType::Int64, DType::Int32, DType::Int8});
  const double value = static_cast<double>(rng.between(-7, 7)) / (is_real ? 2 : 1);
  return with_arithmetic(builder, read_from_a_list(builder, dtype, value), may_be_real);
}

std::optional<ValueId> add_integer(Builder& builder, int64_t value) {
  Rng& rng = builder.rng();
  Maybe number = rng.chance(odds::kReadAsItIs)
                     ? read_from_a_list(builder, DType::Int64, static_cast<double>(value))
                     : add_number(builder, false);
  if (!number) return std::nullopt;
  if (const int64_t gap = value - value_of(builder, *number); gap != 0)
    number = add(builder, gap > 0 ? "python_add" : "python_sub", number, {std::abs(gap)});
  if (rng.chance(odds::kChecked))
    number = add(builder, "check_ge", number, {rng.pick({std::min<int64_t>(value, 0), value - 1})});
  if (rng.chance(odds::kChecked))
    number = add(builder, "check_le", number, {value + rng.between(0, 2)});
  return number;
}

void add_branch_on_a_number(Builder& builder, ValueId subject) {
  const Maybe test = builder.rng().chance(odds::kQuestionOverComparison)
                         ? add_question(builder, subject)
                         : add_comparison(builder);
  if (!test) return;
  if (const Maybe other = add(builder, "add", subject, {2}))
    add(builder, "if_else", test, {subject, *other});
}

}  // namespace torchrift::generators
