#include "program/omissions.h"

#include <utility>

#include "support/pattern.h"

namespace torchrift {

std::string_view reason_for_omitting(const std::string& name) {
  static const std::pair<Pattern, std::string_view> kReasons[] = {
      {Pattern(".*(cudnn|miopen|mkldnn|fbgemm|vulkan).*|slow_conv3d|thnn_conv2d"),
       "it belongs to one vendor's library or kernel"},
      {Pattern(".*(sparse|quantized|qparams|nested|to_dense).*|smm|sspaddmm|chalf"),
       "programs hold no sparse, quantized, nested or complex32 tensors"},
      {Pattern("special_(expit|gammaln|psi|sinc)"),
       "it marks a statement for an edit, so no program may call it"},
      {Pattern("(new_)?empty.*|resize(_as)?"), "its elements are not initialized"},
      {Pattern("bernoulli|exponential|multinomial|native_dropout|normal|uniform|rand.*_like|rrelu_"
               "with_noise_functional|fractional_max_pool.d"),
       "what it draws depends on strides, which a compiler may choose"},
      {Pattern("is_.*|sym_.*|can_cast|get_.*|output_nr|promote_types|result_type|retains_grad"),
       "it gives no tensor"},
      {Pattern("data|lift|lift_fresh|set|shallow_copy_data|unsafe_split.*"),
       "it goes behind autograd's back"},
      {Pattern(".*_backward"),
       "it needs what its forward pass has saved, so only a backward pass calls it"},
      {Pattern("embedding_bag|ctc_loss|segment_reduce|native_group_norm"),
       "its kernel trusts offsets or sizes that a mutation would spoil"},
      {Pattern("(linalg_)?(lu|ldl)_(solve|unpack)|max_unpool.d"),
       "it needs several results of one call"},
  };
  for (const auto& [pattern, reason] : kReasons) {
    if (pattern.match(name)) return reason;
  }
  return "no entry has been written for it";
}

}  // namespace torchrift
