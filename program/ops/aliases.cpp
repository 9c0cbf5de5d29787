// Other names for operators, each with a decomposition of its own.

#include "program/ops/table.h"

namespace torchrift::ops {

void add_aliases(Table& op) {
  using Names = std::initializer_list<std::pair<const char*, const char*>>;
  for (const auto& [name, of] : Names{{"absolute", "abs"},
                                      {"arccos", "acos"},
                                      {"arccosh", "acosh"},
                                      {"arcsin", "asin"},
                                      {"arcsinh", "asinh"},
                                      {"arctan", "atan"},
                                      {"arctan2", "atan2"},
                                      {"arctanh", "atanh"},
                                      {"clip", "clamp"},
                                      {"concat", "cat"},
                                      {"concatenate", "cat"},
                                      {"det", "linalg_det"},
                                      {"divide", "div"},
                                      {"fix", "trunc"},
                                      {"ger", "outer"},
                                      {"greater", "gt"},
                                      {"greater_equal", "ge"},
                                      {"inverse", "linalg_inv"},
                                      {"less", "lt"},
                                      {"less_equal", "le"},
                                      {"matrix_exp", "linalg_matrix_exp"},
                                      {"matrix_power", "linalg_matrix_power"},
                                      {"multiply", "mul"},
                                      {"native_channel_shuffle", "channel_shuffle"},
                                      {"negative", "neg"},
                                      {"not_equal", "ne"},
                                      {"orgqr", "linalg_householder_product"},
                                      {"row_stack", "vstack"},
                                      {"slogdet", "linalg_slogdet"},
                                      {"subtract", "sub"},
                                      {"trapz", "trapezoid"}})
    op.alias(name, of);
  // python/function.cpp takes these four in `torch.special` for markers.
  for (const auto& [name, of] : Names{{"special_expit", "sigmoid"},
                                      {"special_gammaln", "lgamma"},
                                      {"special_psi", "digamma"},
                                      {"special_sinc", "sinc"}})
    op.alias(name, of).direct();
  for (const auto& [name, of] : Names{{"linalg_matmul", "matmul"},
                                      {"special_digamma", "digamma"},
                                      {"special_erf", "erf"},
                                      {"special_erfc", "erfc"},
                                      {"special_erfinv", "erfinv"},
                                      {"special_exp2", "exp2"},
                                      {"special_expm1", "expm1"},
                                      {"special_gammainc", "igamma"},
                                      {"special_gammaincc", "igammac"},
                                      {"special_i0", "i0"},
                                      {"special_log1p", "log1p"},
                                      {"special_log_softmax", "log_softmax"},
                                      {"special_logit", "logit"},
                                      {"special_logsumexp", "logsumexp"},
                                      {"special_multigammaln", "mvlgamma"},
                                      {"special_polygamma", "polygamma"},
                                      {"special_round", "round"},
                                      {"special_softmax", "softmax"},
                                      {"special_xlogy", "xlogy"}})
    op.alias(name, of).in_submodule();
}

}  // namespace torchrift::ops
