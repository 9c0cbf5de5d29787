#include "program/omissions.h"

#include <utility>

#include "support/pattern.h"

namespace torchrift {

bool calls_aten(const Operator& op) {
  if (op.category == Category::Number) return op.name == "item" || !op.runs_as.empty();
  return op.is_from_schema || (!op.is_for_target && op.category != Category::Python);
}

std::set<std::string> aten_names_with_entries() {
  std::set<std::string> names;
  for (const Operator& op : operators()) {
    if (calls_aten(op)) names.insert(aten_name(op));
  }
  return names;
}

std::string_view reason_for_omitting(const std::string& name) {
  static const std::pair<Pattern, std::string_view> kReasons[] = {
      {Pattern(".*(cudnn|miopen|mkldnn|fbgemm|vulkan).*|slow_conv3d|thnn_conv2d"),
       "it belongs to one vendor's library or kernel"},
      {Pattern(".*(sparse|quantized|qparams|nested|to_dense).*|smm|sspaddmm|chalf"),
       "programs hold no sparse, quantized, nested or complex32 tensors"},
      {Pattern("(new_)?empty.*"), "its elements are not initialized"},
      {Pattern("exponential"), "what it draws depends on its dtype, so it has no float64 run"},
      {Pattern("stride|sym_stride|sym_is_contiguous|is_conj|is_neg"),
       "it tells of a layout, which a compiler may choose"},
      {Pattern("is_.*|sym_.*|can_cast|get_.*|output_nr|promote_types|result_type|retains_grad"),
       "it gives no tensor, and nothing that depends on sizes or data"},
      {Pattern("ctc_loss|histogramdd"), "it has no fake kernel, so no graph can hold it"},
      {Pattern("data|lift|set|shallow_copy_data"), "it goes behind autograd's back"},
      {Pattern(".*_backward"),
       "it trusts what its forward pass has saved, which its schema does not tell"},
  };
  for (const auto& [pattern, reason] : kReasons) {
    if (pattern.match(name)) return reason;
  }
  return "";
}

}  // namespace torchrift
