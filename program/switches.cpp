#include "program/switches.h"

#include "support/pattern.h"

namespace torchrift {

bool Switch::keeps_results() const {
  static const Pattern kOptimizations(
      R"(^inductor\..*(fus|reorder|tiling|loop|inplace|reuse|pad|layout_opt|split|realize|dce)"
      R"(|fold|online_softmax|pointwise|all_bounds|tensor_constants|concat|prepack|inline)"
      R"(|conv_bn|dynamic_threads|scatter_upon|static_weight|index_asserts))"
      R"(|^dynamo\..*(deduplication|lazy_graph|specialize_int|static_by_default|static_shapes)"
      R"(|allow_rnn|fake_tensor_cache_enabled|canonicalize|unspec_int_on_nn_module))"
      R"(|^functorch\..*(recomput|free_to_save|static_weight|guess_tangent|non_lazy|donated))");
  // For other hardware, timing or debugging; or they let inputs and outputs change their layout.
  static const Pattern kOthers(
      R"(triton|cuda|rocm|halide|cutlass|xpu|mtia|combo|distributed|comm|partitioned|aot_inductor)"
      R"(|benchmark|autotun|autoheuristic|profil|trace\.|debug(?!_index)|test|TEST|unsafe|lint)"
      R"(|track_|graph_input|outputs$|\._)");
  return kOptimizations.occurs_in(name()) && !kOthers.occurs_in(name());
}

std::optional<Switch> switch_in(std::string_view option) {
  static const Pattern kSpelling(
      R"((inductor|dynamo|functorch)\.([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*)\.(on|off))");
  const std::optional<Pattern::Groups> parts = kSpelling.match(option);
  if (!parts) return std::nullopt;
  return Switch{parts->at(1), parts->at(2), parts->at(3) == "on"};
}

}  // namespace torchrift
