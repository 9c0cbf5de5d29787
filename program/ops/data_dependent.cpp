// Sizes and Python numbers that depend on data.

#include <algorithm>

#include "program/ops/table.h"

namespace torchrift::ops {
namespace {

/// generators/numbers.cpp draws their arguments, and executors/builtin/numbers.cpp runs them.
void add_numbers(Table& op) {
  const auto number = [&](const char* name) { return op(name).weight(0); };
  op.section(Category::Number, Rounding::Never);
  number("item");
  number("tolist").spelled("{0}.tolist()[{1}]");
  for (const char* name : {"sym_numel", "sym_size"}) number(name).runs_as(name).direct();
  for (const char* name : {"is_complex", "is_floating_point", "is_nonzero", "is_signed"})
    number(name).runs_as(name);
  number("python_add").infix("+");
  number("python_sub").infix("-");
  number("python_mul").infix("*");
  number("python_truediv").infix("/");
  number("python_floordiv").infix("//");
  number("python_mod").infix("%");
  number("python_gt").infix(">");
  number("python_max").spelled("max({})");
  number("python_min").spelled("min({})");
  number("python_abs").spelled("abs({})");
  number("python_int").spelled("int({})");
  number("python_float").spelled("float({})");
  number("python_round").spelled("round({})");
  number("python_floor").spelled("math.floor({})").imports("math");
  number("python_ceil").spelled("math.ceil({})").imports("math");
  number("python_sqrt").spelled("math.sqrt({})").imports("math");
  number("check_ge").spelled("torch._check({0} >= {1})");
  number("check_le").spelled("torch._check({0} <= {1})");
}

void add_open_sizes(Table& op) {
  const Parameter repeats = drawn([](Draft& draft) {
    draft.dim = draft.rng.between(0, draft.type.rank() - 1);
    return draft.indices({draft.dim_size()}, 0, 3);
  });
  const Parameter bound =
      either(0.2, fixed(None{}), drawn([](Draft& draft) {
               return draft.count(draft.rng.between(-draft.dim_size() - 1, draft.dim_size() + 1));
             }));
  const Parameter yes = fixed(true);
  const auto open = [&](const char* name) { return op(name).open_size().weight(0.3); };

  op.section(Category::Index, Rounding::Never);
  open("_unique2")
      .spelled("torch.unique({0}, return_inverse=True, return_counts=True)")
      .returns(3)
      .hazard(Hazard::Unordered)
      .args(yes, yes, yes);
  open("unique_dim")
      .spelled("torch.unique({0}, dim={1}, return_inverse=True, return_counts=True)")
      .rank(1)
      .returns(3)
      .hazard(Hazard::Unordered)
      .args(dim(), yes, yes, yes);
  open("unique_consecutive")
      .direct()
      .returns(3)
      .args(named("return_inverse", yes), named("return_counts", yes), maybe("dim", dim()));
  open("unique_dim_consecutive").direct().rank(1).returns(3).weight(0.1).args(dim(), yes, yes);
  open("nonzero_numpy").spelled("{0}.nonzero(as_tuple=True)").rank(1).returns(2);
  open("repeat_each")
      .runs_as("repeat_interleave")
      .spelled("torch.repeat_interleave({})")
      .rank(1)
      .args(repeats, named("dim", chosen_dim()));

  op.section(Category::View, Rounding::Never);
  op("slice").direct().rank(1).args(dim(), bound, bound, integer(1, 3));
  op("slice_rows")
      .runs_as("slice")
      .spelled("{0}[{2}:{3}]")
      .rank(1)
      .args(drawn([](Draft& draft) { return draft.dim = 0; }), bound, bound);
}

}  // namespace

void add_data_dependent(Table& op) {
  add_numbers(op);
  add_open_sizes(op);
}

}  // namespace torchrift::ops
