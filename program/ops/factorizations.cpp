// Linear algebra that LAPACK does.

#include "program/ops/table.h"

namespace torchrift::ops {
namespace {

/// Symmetric with a dominant diagonal, so positive definite; with as many rows as the subject.
Parameter definite() {
  return drawn([](Draft& draft) {
    const int64_t size = std::min<int64_t>(draft.type.shape.end()[-2], 6);
    const int64_t seed = draft.rng.between(1, 5);
    List values;
    for (int64_t row = 0; row < size; ++row) {
      for (int64_t column = 0; column < size; ++column)
        values.emplace_back(
            static_cast<double>(row == column ? size + row + 1 : (row + column) * seed % 3 - 1));
    }
    return draft.constant({size, size}, draft.type.dtype, values);
  });
}

/// Any matrix is the packed factorization of another, with any pivots that name its rows.
void add_solvers(Table& op) {
  const Parameter pivots = drawn([](Draft& draft) {
    List rows(std::min<int64_t>(draft.type.shape.end()[-2], 6));
    for (int64_t row = 0; row < std::ssize(rows); ++row)
      rows[row] = draft.rng.between(row + 1, std::ssize(rows));
    return draft.constant({std::ssize(rows)}, DType::Int32, rows);
  });
  const auto solver = [&](const char* name, size_t factors) {
    return op(name).floats().rank(2).weight(0.08).trusts([=](const Operands& given) {
      const int64_t rows = given.at(factors).shape.at(0);
      const Operand& swaps = given.at(factors + 1);
      return given[factors].shape == Shape{rows, rows} && swaps.shape == Shape{rows} &&
             swaps.lies_in(1, static_cast<double>(rows + 1));
    });
  };
  solver("linalg_lu_solve", 0)
      .in_submodule()
      .all_args(definite(), pivots, subject(), flag("adjoint"), maybe("left", fixed(false)));
  solver("linalg_ldl_solve", 0).in_submodule().rank(2, 2).all_args(definite(), pivots, subject());
  solver("lu_solve", 1).args(definite(), pivots);
  solver("lu_unpack", 0).function().returns(3).all_args(definite(), pivots);
}

}  // namespace

void add_factorizations(Table& op) {
  const auto method = [&](const char* name) { return op(name).floats().rank(2).weight(0.08); };
  const auto linalg = [&](const char* name) { return method(name).in_submodule(); };
  const Parameter factors = operand([](Draft&, Shape shape) {
    shape.erase(shape.end() - 2);
    return shape;
  });
  const Parameter chain = list_of({subject(), operand([](Draft& draft, const Shape& shape) {
                                     return draft.shape = {shape.back(), draw_width(draft)};
                                   }),
                                   operand([](Draft& draft, const Shape&) {
                                     return Shape{draft.shape[1], draw_width(draft)};
                                   })});
  const Parameter triangle = maybe("UPLO", fixed("U"));
  const Parameter from_right = maybe("left", fixed(false));

  op.section(Category::Matmul, Rounding::Approximate, {Hazard::NonFinite});
  linalg("linalg_cholesky").all_args(definite(), flag("upper"));
  linalg("linalg_cholesky_ex").returns(2).all_args(definite(), flag("upper"));
  linalg("linalg_cond").all_args(definite(), one_of({None{}, 1, "fro"}));
  linalg("linalg_eigh").returns(2).args(triangle);
  linalg("linalg_eigvalsh").args(triangle);
  linalg("linalg_eigvals").all_args(definite());
  linalg("linalg_householder_product").args(factors);
  linalg("linalg_inv");
  linalg("linalg_inv_ex").returns(2).all_args(definite());
  linalg("linalg_ldl_factor").returns(2).all_args(definite());
  linalg("linalg_ldl_factor_ex").returns(3).all_args(definite());
  linalg("linalg_lu").returns(3);
  linalg("linalg_lu_factor").returns(2);
  linalg("linalg_lu_factor_ex").returns(3);
  linalg("linalg_matrix_exp");
  linalg("linalg_matrix_rank").all_args(definite(), flag("hermitian"));
  linalg("linalg_matrix_sqrth").all_args(definite());
  linalg("linalg_multi_dot").rank(2, 2).all_args(chain);
  linalg("linalg_norm")
      .rank(1)
      .args(one_of({None{}, 1, 2, -1}), maybe("dim", dim(), 0.7), flag("keepdim"), wide_dtype());
  linalg("linalg_pinv").all_args(definite(), flag("hermitian"));
  linalg("linalg_polar").returns(2).all_args(definite());
  linalg("linalg_qr").returns(2).args(maybe("mode", fixed("complete")));
  linalg("linalg_solve").all_args(definite(), subject(), from_right);
  linalg("linalg_solve_ex").returns(2).all_args(definite(), subject(), from_right);
  linalg("linalg_svd").returns(3).args(named("full_matrices", truth()));
  linalg("linalg_svdvals");
  linalg("linalg_tensorinv").all_args(definite(), fixed(1));
  linalg("linalg_tensorsolve").all_args(definite(), operand([](Draft&, const Shape& shape) {
                                          return Shape{shape.end()[-2]};
                                        }));
  linalg("linalg_vander").rank(1).args(named("N", integer(2, 4)));
  method("chain_matmul").spelled("torch.chain_matmul(*{})").rank(2, 2).all_args(chain);
  method("cholesky_inverse").all_args(definite(), flag("upper"));
  method("cholesky_solve").args(definite(), flag("upper"));
  method("corrcoef").rank(2, 2);
  method("cross").args(alike(), named("dim", dim()));
  method("frobenius_norm").function().args(dims(), flag("keepdim"));
  method("geqrf").returns(2);
  method("logdet").all_args(definite());
  method("norm_except_dim").function().args(integer(1, 2), integer(0, 1));
  method("nuclear_norm").function().rank(2, 2).args(flag("keepdim"));
  method("ormqr").args(factors, alike(), from_right, flag("transpose"));
  method("pinverse").all_args(definite());
  method("svd").returns(3).args(maybe("some", fixed(false)));
  method("triangular_solve")
      .returns(2)
      .args(definite(), named("upper", truth()), flag("transpose"), flag("unitriangular"));
  method("vander").function().rank(1, 1).args(named("N", integer(1, 4)), flag("increasing"));
  add_solvers(op);
}

}  // namespace torchrift::ops
