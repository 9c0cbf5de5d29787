#include <gtest/gtest.h>

#include "executors/builtin/run.h"
#include "program/contract.h"
#include "program/operator.h"
#include "tests/helpers/programs.h"

namespace torchrift::test {
namespace {

/// Whether the built-in executor refuses the statement, `v9`, for its contract.
bool breaks_contract(const std::string& inputs, const std::string& call) {
  const Program program = parsed(inputs, "v9: bool = " + call + " return(v9)");
  const builtin::Run run = builtin::run(program);
  if (run.refusal) EXPECT_EQ(run.refusal->reason, reason_of(Hazard::Contract)) << call;
  return run.refusal && run.refusal->is_unspecified;
}

TEST(Contracts, NameForwardCallsThatHaveEntries) {
  for (const Operator& op : operators()) {
    EXPECT_EQ(op.has(Hazard::Contract), op.contract != nullptr) << op.name;
    if (op.contract && !op.contract->forward.name.empty())
      EXPECT_NE(find_operator(op.contract->forward.name), nullptr) << op.name;
  }
}

TEST(Contracts, ABackwardCallTakesOnlyWhatItsForwardCallGives) {
  const auto breaks = [](const std::string& gradient, const std::string& indices) {
    return breaks_contract(
        "v0: " + gradient +
            " = arange() v1: float32[1, 2, 4] = arange() v2: int64[1, 1, 2] = " + indices,
        "max_pool2d_with_indices_backward(v0, v1, [2, 2], [2, 2], [0, 0], [1, 1], false, v2)");
  };
  EXPECT_FALSE(breaks("float32[1, 1, 2]", "values(5, 7)"));
  EXPECT_TRUE(breaks("float32[1, 1, 2]", "values(7, 5)"));
  EXPECT_TRUE(breaks("float32[1, 1, 3]", "values(5, 7)"));
  EXPECT_TRUE(breaks("float64[1, 1, 2]", "values(5, 7)"));
}

TEST(Contracts, AMarginLossTakesNoEmptyBatch) {
  const char* call = "multi_margin_loss(v0, v1)";
  EXPECT_FALSE(breaks_contract("v0: float32[2, 3] = arange() v1: int64[2] = arange()", call));
  EXPECT_TRUE(breaks_contract("v0: float32[0, 3] = arange() v1: int64[0] = arange()", call));
}

TEST(Contracts, RefuseWhatAShrunkLiteralLeavesOpen) {
  const std::string x = "v0: float32[2, 2, 3] = arange() v1: float32[2] = arange()";
  for (const auto& [kept, broken] :
       {std::pair{"native_group_norm(v0, v1, v1, 2, 2, 3, 1, 0.25)[0]",
                  "native_group_norm(v0, v1, v1, 2, 2, 2, 1, 0.25)[0]"},
        {"uniform(v0, 0.5, 0.5)", "uniform(v0, 0.5, 1.0)"},
        {"normal(v0, 0.0)", "normal(v0, 1.0)"},
        {"resize(v0, [3, 4])", "resize(v0, [4, 4])"},
        {"empty_strided([2, 3], [1, 2])", "empty_strided([2, 3], [1, 1])"},
        {"unfold_backward(v0, [2, 5], 1, 3, 2)", "unfold_backward(v0, [2], 1, 3, 2)"}}) {
    EXPECT_FALSE(breaks_contract(x, kept)) << kept;
    EXPECT_TRUE(breaks_contract(x, broken)) << broken;
  }
}

}  // namespace
}  // namespace torchrift::test
