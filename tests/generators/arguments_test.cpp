#include <ATen/core/dispatch/Dispatcher.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>

#include "program/omissions.h"
#include "program/operator.h"
#include "support/pattern.h"

namespace torchrift::test {
namespace {

/// As `operator.argument`.
constexpr std::string_view kLeftOut =
    // It says where a tensor lies or how it is computed, and not what it holds.
    ".*\\.(layout|device|pin_memory|non_blocking|generator|implicit|cudnn_enabled?|driver|path|"
    "compute_mode|check_errors|sparse|sparse_grad|masked_grad|unsafe|output_size)|"
    // It makes the result random or unspecified, or is a promise that nothing checks.
    "rrelu.training|.*\\.(dropout_p|sorted|assume_unique|sorter)|(rand.*|normal|to_dense).dtype|"
    // The CPU has one value for it, or it only leaves out results.
    ".*\\.(pivot|compute_uv|unpack_data|unpack_pivots)|"
    // It acts on complex or singular matrices, and these operators get neither.
    "linalg_ldl.*\\.hermitian|(linalg_matrix_rank|linalg_pinv|pinverse).(atol|rtol|rcond)|"
    // Python's function has no such argument, or passes all scales as one list.
    "elu.(input_)?scale|.*upsample.*\\.scales(_[dhw])?|"
    // It is tried with a relative, which shares its code.
    "(empty.*|resize.*|rand.*_like).memory_format|new_empty.*\\.dtype|special_round.decimals|"
    "(split_with_sizes_copy|unsafe_split_with_sizes).dim|"
    // Not written yet: it must agree with other operands.
    "bincount.weights|cov.[af]weights|histogram.(weight|density)|linalg_tensorsolve.dims|"
    "embedding_bag.include_last_offset|segment_reduce.*|istft.*|stft.(align_to_window|pad_mode)|"
    "_foreach_norm.dtype";

bool is_passed(const Operator& op, const c10::Argument& argument, int64_t position) {
  return std::ranges::count(op.parameters, argument.name(), &Parameter::keyword) > 0 ||
         (!argument.kwarg_only() &&
          position < std::ranges::count(op.parameters, "", &Parameter::keyword));
}

// A fault that ignores an argument shows only to a program that passes it.
TEST(Generators, PassEveryOptionalArgumentOfTheSchemas) {
  std::map<std::string, std::vector<const Operator*>> entries;
  for (const Operator& op : operators()) {
    if (calls_aten(op) && op.weight > 0) entries["aten::" + aten_name(op)].push_back(&op);
  }
  const Pattern left_out(kLeftOut);
  std::set<std::string> optional;
  std::set<std::string> passed;
  for (const c10::OperatorName& name : c10::Dispatcher::singleton().getAllOpNames()) {
    const auto handle = c10::Dispatcher::singleton().findSchema(name);
    if (!handle || !entries.contains(name.name)) continue;
    int64_t position = 0;
    for (const c10::Argument& argument : handle->schema().arguments()) {
      const std::string key = aten_name(*entries.at(name.name)[0]) + "." + argument.name();
      if (argument.default_value() && !left_out.match(key)) optional.insert(key);
      for (const Operator* op : entries.at(name.name)) {
        if (is_passed(*op, argument, position)) passed.insert(key);
      }
      ++position;
    }
  }
  EXPECT_GT(optional.size(), 500U);
  std::erase_if(optional, [&](const std::string& key) { return passed.contains(key); });
  EXPECT_EQ(::testing::PrintToString(std::vector(optional.begin(), optional.end())), "{}");
}

}  // namespace
}  // namespace torchrift::test
