#pragma once

#include <array>
#include <string_view>

namespace torchrift {

/// A way to vary a route.
struct Option {
  std::string_view name;
  /// How often a generated program has it.
  double chance;
  /// For an option of Inductor, its entries in `options={...}`.
  std::string_view settings;
};

inline constexpr auto kOptions = std::to_array<Option>({
    // torch.compile; `dynamic` is also for export.
    {"dynamic", 0.22},
    {"fullgraph", 0.07},
    {"mark_dynamic", 0.06},
    {"compile_method", 0.1},
    // `model = torch.compile(model)`: the scenario reads and sets state through the wrapper.
    {"as_model", 0.35},
    // Inductor.
    {"cpp_wrapper", 0.015, R"("cpp_wrapper": True)"},
    {"freezing", 0.06, R"("freezing": True)"},
    {"aggressive_fusion", 0.03, R"("aggressive_fusion": True)"},
    {"forced_layouts", 0.03, R"("force_layout_optimization": True)"},
    {"memory_planning", 0.03, R"("memory_planning": True)"},
    {"no_unrolling", 0.1, R"("unroll_reductions_threshold": 1)"},
    {"no_tiling_heuristics", 0.08, R"("cpp.enable_tiling_heuristics": False)"},
    // Some faults are errors of one C++ compiler only.
    {"stock_toolchain", 0.04},
    // The GPU. `--device cuda` asks for these.
    {"cuda", 0},
    {"reduce_overhead", 0, R"("triton.cudagraphs": True)"},
    {"max_autotune", 0, R"("max_autotune": True)"},
    // inference
    {"inference_mode", 0.6},
    {"uncompiled", 0.15},
    // export
    {"strict", 0.35},
    {"decompositions", 0.4},
    // export, jit and copy; for copy, the state_dict.
    {"save_and_load", 0.3},
    // jit
    {"script", 0.4},
    {"freeze", 0.3},
    // fx and copy
    {"interpreter", 0.2},
    {"deepcopy", 0.15},
    {"pickle", 0.25},
});

}  // namespace torchrift
