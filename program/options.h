#pragma once

#include <array>
#include <string_view>

namespace torchrift {

/// A way to vary a route.
struct Option {
  std::string_view name;
  /// How often any generated program has it. See also generators/options.cpp.
  double chance;
  /// For an option of Inductor, its entries in `options={...}`.
  std::string_view settings;
  /// For one of Dynamo or AOTAutograd, the context in which the function is called.
  std::string_view context;
  /// The capability that it needs of the target, beside its settings. Of passes, the newest.
  std::string_view needs;
};

inline constexpr auto kOptions = std::to_array<Option>({
    // torch.compile; `dynamic` is also for export.
    {"dynamic", 0.22},
    {"fullgraph", 0.07},
    {"mark_dynamic", 0.03},
    {"compile_method", 0.1},
    // `model = torch.compile(model)`: the scenario reads and sets state through the wrapper.
    {"as_model", 0.35},
    {"mark_unbacked", 0.03},
    // Dynamo and AOTAutograd.
    {"capture_data", 0.02, "",
     "_dynamo.config.patch(capture_scalar_outputs=True, capture_dynamic_output_shape_ops=True)",
     "torch._dynamo.config.capture_dynamic_output_shape_ops"},
    {"specialized_floats", 0.03, "", "_dynamo.config.patch(specialize_float=True)",
     "torch._dynamo.config.specialize_float"},
    {"static_recompiles", 0.02, "", "_dynamo.config.patch(automatic_dynamic_shapes=False)",
     "torch._dynamo.config.automatic_dynamic_shapes"},
    {"nested_graph_breaks", 0.02, "", "_dynamo.config.patch(nested_graph_breaks=True)",
     "torch._dynamo.config.nested_graph_breaks"},
    {"traced_autograd", 0, "", "_dynamo.config.patch(trace_autograd_ops=True)",
     "torch._dynamo.config.trace_autograd_ops"},
    {"recompute_all", 0.04, "", "_functorch.config.patch(activation_memory_budget=0.0)",
     "torch._functorch.config.activation_memory_budget"},
    {"no_view_replay", 0.02, "", "_functorch.config.patch(view_replay_for_aliased_outputs=False)",
     "torch._functorch.config.view_replay_for_aliased_outputs"},
    {"no_cse", 0.01, "", "_functorch.config.patch(cse=False)", "torch._functorch.config.cse"},
    {"eager_first", 0.01, "", R"(compiler.set_stance("eager_then_compile"))",
     "torch._dynamo.eval_frame._get_or_add_example_inputs"},
    {"compiled_autograd", 0, "", "", "torch._dynamo.compiled_autograd._enable"},
    // Inductor.
    {"cpp_wrapper", 0.002, R"("cpp_wrapper": True)"},
    {"max_autotune", 0.004, R"("max_autotune": True)"},
    // Timing would choose ATen over unoptimized code. Only a program that may use them has this.
    {"product_templates", 0, R"("max_autotune_gemm_backends": "CPP", "max_autotune_gemm": True)"},
    {"freezing", 0.06, R"("freezing": True)"},
    {"aggressive_fusion", 0.03, R"("aggressive_fusion": True)"},
    {"forced_layouts", 0.03, R"("force_layout_optimization": True)"},
    {"memory_planning", 0.03, R"("memory_planning": True)"},
    {"no_unrolling", 0.1, R"("unroll_reductions_threshold": 1)"},
    {"no_tiling_heuristics", 0.08, R"("cpp.enable_tiling_heuristics": False)"},
    {"threads", 0.12, R"("cpp.threads": 3, "cpp.min_chunk_size": 1)"},
    {"no_vectors", 0.02, R"("cpp.simdlen": 1)"},
    {"scalar_tails", 0.03, R"("cpp.enable_loop_tail_vec": False)"},
    {"no_horizontal_fusion", 0.02, R"("cpp.max_horizontal_fusion_size": 1)"},
    {"own_scatter_sum", 0.04, R"("cpp.fallback_scatter_reduce_sum": False)"},
    {"more_unrolling", 0.02, R"("unroll_reductions_threshold": 40)"},
    {"no_fusion", 0.02, R"("max_fusion_size": 1)"},
    {"realize_all", 0.03, R"("realize_opcount_threshold": 0, "realize_reads_threshold": 0)"},
    {"no_index_propagation", 0.02, R"("constant_and_index_propagation": False)"},
    {"no_constant_folding", 0.02, R"("joint_graph_constant_folding": False)"},
    {"no_patterns", 0.02, R"("pattern_matcher": False)"},
    {"loop_ordering", 0.02, R"("loop_ordering_after_fusion": True)"},
    {"convolution_as_product", 0.02, R"("conv_1x1_as_mm": True)"},
    {"permute_fusion", 0.02, R"("permute_fusion": True)"},
    {"split_cat_passes", 0.05,
     R"("pre_grad_fusion_options": {name + "_pass": {} for name in ["normalization", "merge_splits", "split_cat", "unbind_stack", "merge_getitem_cat", "mutate_cat"]})"},
    {"view_passes", 0,
     R"("pre_grad_fusion_options": {name + "_pass": {} for name in ["normalization", "remove_split_with_size_one", "merge_stack_tahn_unbind", "split_cat_to_slices", "unbind_cat_to_view", "split_stack_to_cats", "unbind_stack_to_slices", "move_reshape_out_of_split_stack"]})",
     "", "move_reshape_out_of_split_stack_pass"},
    {"aten_split_cat_passes", 0.03,
     R"("post_grad_fusion_options": {name + "_aten_pass": {} for name in ["normalization", "split_cat", "select_cat", "unbind_stack", "move_view_after_cat"]})",
     "", "move_view_after_cat_aten_pass"},
    {"batch_fusions", 0.03,
     R"("pre_grad_fusion_options": {"batch_" + name: {"min_fuse_set_size": 2} for name in ["linear", "linear_lhs", "layernorm", "tanh", "sigmoid", "relu", "clamp"]})",
     "", "batch_clamp"},
    {"aten_batch_fusions", 0.03,
     R"("post_grad_fusion_options": {"batch_aten_" + name: {"min_fuse_set_size": 2} for name in ["add", "sub", "mul", "div", "tanh", "sigmoid", "relu"]})"},
    {"first_functionalization", 0.02, R"("enable_auto_functionalized_v2": False)"},
    // Campaigns add this, since it needs the runtime: see its checked_kernels.py.
    {"checked_kernels", 0},
    // Inductor's Triton kernels.
    {"block_pointers", 0.1, R"("triton.use_block_ptr": True)"},
    {"tiles", 0.1, R"("triton.prefer_nd_tiling": True)"},
    {"looped_reductions", 0.15, R"("triton.persistent_reductions": False)"},
    {"cooperative_reductions", 0.05, R"("triton.force_cooperative_reductions": True)"},
    {"combined_kernels", 0.08, R"("combo_kernels": True)"},
    {"wide_indices", 0.05},
    // Some faults are errors of one C++ compiler only.
    {"stock_toolchain", 0.01},
    // Another process fills the caches on disk. Only a program that restarts has it.
    {"second_process", 0},
    // The GPU. `--device cuda` asks for these.
    {"cuda", 0},
    {"reduce_overhead", 0, R"("triton.cudagraphs": True)"},
    // inference
    {"inference_mode", 0.6},
    {"uncompiled", 0.15},
    // export
    {"strict", 0.35},
    {"decompositions", 0.4},
    {"unflatten", 0.2},
    {"draft", 0.08},
    // With `dynamic`: one `Dim` for the arguments' first size, in place of `Dim.AUTO` for all.
    {"named_batch", 0},
    {"exported_twice", 0.1},
    // export, jit and copy; for copy, the state_dict.
    {"save_and_load", 0.3},
    // jit
    {"script", 0.4},
    {"freeze", 0.3},
    // FX's own passes.
    {"split", 0.1},
    {"folded", 0},
    {"partitioned", 0},
    {"rewritten", 0},
    // fx and copy
    {"interpreter", 0.2},
    {"deepcopy", 0.15},
    {"pickle", 0.25},
});

}  // namespace torchrift
