#include "program/ops/table.h"

namespace torchrift::ops {
namespace {

/// What `subject @ right` is added to. Chooses the shape of `right`.
Parameter addend() {
  return operand([](Draft& draft, Shape shape) {
    draft.shape = shape;
    draft.shape.end()[-2] = shape.back();
    draft.shape.back() = shape.back() = draw_width(draft);
    return draw_broadcast_source(draft.rng, shape);
  });
}

void add_matmul(Table& op) {
  const Parameter right = operand([](Draft& draft, Shape shape) {
    if (shape.size() == 1) return Shape{shape[0], draw_width(draft)};
    shape.end()[-2] = shape.back();
    shape.back() = draw_width(draft);
    return shape;
  });
  const Parameter matrix = operand(
      [](Draft& draft, const Shape& shape) { return Shape{shape.back(), draw_width(draft)}; });
  const Parameter vector = operand([](Draft&, const Shape& shape) { return Shape{shape.back()}; });
  const Parameter any_vector =
      operand([](Draft& draft, const Shape&) { return Shape{draw_width(draft)}; });
  const Parameter row_sums = operand([](Draft& draft, const Shape& shape) {
    return draw_broadcast_source(draft.rng, {shape[0]});
  });
  const Parameter beta = maybe("beta", one_of({0, 2, 0.5, -1}));
  const Parameter alpha = maybe("alpha", one_of({0, 2, 0.5, -1}));

  op.section(Category::Matmul, Rounding::Relative);
  op("matmul").infix("@").numeric().rank(1).weight(3).args(
      either(0.5, right, either(0.6, matrix, vector)));
  op("mm").numeric().rank(2, 2).out().args(right);
  op("bmm").numeric().rank(3, 3).out().args(right);
  op("mv").numeric().rank(2, 2).out().args(vector);
  op("dot").numeric().rank(1, 1).args(vector);
  op("inner").numeric().rank(1).args(vector);
  op("outer").rank(1, 1).args(any_vector);
  op("kron").rank(1, 2).weight(0.3).args(any_vector);
  op("addmm").function().numeric().rank(2, 2).out().weight(2).all_args(
      addend(), subject(), chosen_operand(), beta, alpha);
  op("baddbmm").function().numeric().rank(3, 3).all_args(addend(), subject(), chosen_operand(),
                                                         beta, alpha);
  op("addmv").function().numeric().rank(2, 2).all_args(row_sums, subject(), vector, beta, alpha);
  op("addr").function().numeric().rank(1, 1).weight(0.4).all_args(
      operand([](Draft& draft, const Shape& shape) {
        draft.shape = {draw_width(draft)};
        return draw_broadcast_source(draft.rng, {shape[0], draft.shape[0]});
      }),
      subject(), chosen_operand(), beta, alpha);
  op("addbmm").function().numeric().rank(3, 3).weight(0.4).all_args(
      operand([](Draft& draft, const Shape& shape) {
        draft.shape = {shape[0], shape[2], draw_width(draft)};
        return draw_broadcast_source(draft.rng, {shape[1], draft.shape[2]});
      }),
      subject(), chosen_operand(), beta, alpha);
  op("vdot").numeric().rank(1, 1).weight(0.3).args(vector);
  op("tensordot")
      .spelled("torch.tensordot({0}, {1}, ({2}, {3}))")
      .numeric()
      .rank(1)
      .weight(0.4)
      .args(matrix, one_of({Shape{-1}}), one_of({Shape{0}}));
  op("einsum")
      .spelled("torch.einsum({})")
      .numeric()
      .rank(2, 3)
      .weight(0.6)
      .all_args(one_of({"...ij,...ij->...j", "...ij,...kj->...ki", "...ij,...ik->...",
                        "...i,...j->...ij"}),
                drawn([](Draft& draft) { return List{draft.subject, alike().draw(draft)}; }));
  op("linalg_vecdot")
      .in_submodule()
      .floats()
      .rank(1)
      .weight(0.3)
      .args(alike(), maybe("dim", dim()));
  op("linalg_cross").in_submodule().numeric().rank(1).args(alike(), maybe("dim", dim(), 0.7));
  op("linalg_matrix_power").in_submodule().numeric().rank(2).args(integer(0, 3));
}

void add_solvers(Table& op) {
  op.section(Category::Matmul, Rounding::Approximate);
  op("linalg_det").in_submodule().floats().rank(2).weight(0.4);
  op("linalg_slogdet").in_submodule().floats().rank(2).returns(2).weight(0.3);
  op("linalg_solve_triangular")
      .in_submodule()
      .floats()
      .rank(2)
      .weight(0.4)
      .args(alike(), named("upper", one_of({true, false})), named("unitriangular", one_of({true})),
            maybe("left", fixed(false)));
  op("linalg_matrix_norm")
      .in_submodule()
      .floats()
      .rank(2)
      .weight(0.3)
      .args(one_of({"fro", 1, -1}), maybe("dim", list_of({dim(), other_dim()})), flag("keepdim"),
            wide_dtype());
  op("cov").floats().rank(1, 2).weight(0.2).args(maybe("correction", integer(0, 1)));
}

}  // namespace

void add_linear_algebra(Table& op) {
  add_matmul(op);
  add_solvers(op);
}

}  // namespace torchrift::ops
