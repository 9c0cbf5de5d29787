// The routes through FX and TorchScript.

#include <fmt/format.h>

#include <algorithm>

#include "routes/routes.h"
#include "routes/spelling.h"

namespace torchrift {
namespace {

using python::Compilation;
using python::Harness;

Terms fx_terms(const std::set<std::string>& options) {
  const bool is_copied = options.contains("pickle") || options.contains("deepcopy");
  return {.reach = Reach::Trace,
          .needs_module = true,
          .keeps_autograd = !is_copied && !options.contains("folded"),
          .keeps_aliasing = false,
          .keeps_exception_types = false,
          .follows_state = false,
          .records_one_run = true,
          .demands = {Demand::Fx}};
}

/// Each leaves what the graph computes as it is.
void add_passes(Compilation& compilation, const Harness& harness) {
  const auto add = [&](const char* option, std::set<std::string> imports,
                       const python::Lines& lines) {
    if (!harness.has(option)) return;
    compilation.imports.merge(imports);
    std::ranges::copy(lines, std::back_inserter(compilation.lines));
  };
  add("rewritten", {},
      {"torch.fx.replace_pattern(traced, lambda a, b: a + b, lambda a, b: a + b)",
       "torch.fx.replace_pattern(traced, lambda a, b: a * b, lambda a, b: a * b)"});
  add("partitioned", {"torch.fx.passes.infra.partitioner"},
      {"methods = torch.fx.passes.operator_support.create_op_support(lambda _, node: node.op == "
       "\"call_method\")",
       "traced = torch.fx.passes.infra.partitioner.CapabilityBasedPartitioner(traced, methods, "
       "True).partition_and_fuse()"});
  add("split", {"torch.fx.passes.split_module"},
      {"nodes = list(traced.graph.nodes)",
       "traced = torch.fx.passes.split_module.split_module(traced, traced, lambda node: "
       "nodes.index(node) // 2, keep_original_order=True)"});
  add("folded", {"torch.fx.experimental.const_fold"},
      {"traced = torch.fx.experimental.const_fold.split_const_subgraphs(traced)",
       "traced.run_folding()"});
}

Compilation spell_fx(const Harness& harness) {
  Compilation compilation{
      .expression = harness.has("interpreter") ? "torch.fx.Interpreter(traced).run" : "traced",
      .lines = {fmt::format("traced = torch.fx.symbolic_trace({})", harness.callee)}};
  std::ranges::copy(harness.graph_edits, std::back_inserter(compilation.lines));
  if (!harness.graph_edits.empty())
    compilation.lines.insert(compilation.lines.end(),
                             {"traced.graph.lint()", "traced.recompile()"});
  copy_if_asked(compilation, harness, "traced");
  add_passes(compilation, harness);
  return compilation;
}

Terms jit_terms(const std::set<std::string>& options) {
  const bool scripts = options.contains("script");
  Terms terms{.reach = scripts ? Reach::Script : Reach::Trace,
              .needs_module = true,
              .keeps_autograd = !options.contains("freeze") && !options.contains("save_and_load"),
              .keeps_aliasing = false,
              .keeps_exception_types = false,
              .follows_state = false,
              .takes_other_shapes = scripts,
              .takes_other_arguments = false,
              .records_one_run = !scripts,
              .demands = {Demand::TorchScript}};
  if (scripts) terms.demands.insert(Demand::Scripting);
  return terms;
}

Compilation spell_jit(const Harness& harness) {
  Compilation compilation{.expression = "scripted"};
  compilation.lines.push_back(
      "scripted = " +
      (harness.has("script")
           ? fmt::format("torch.jit.script({})", harness.callee)
           : fmt::format("torch.jit.trace({}, {}, check_trace=False{})", harness.callee,
                         example_inputs(harness, true), harness.is_users ? ", strict=False" : "")));
  if (harness.has("freeze"))
    compilation.lines.emplace_back("scripted = torch.jit.freeze(scripted.eval())");
  if (harness.has("save_and_load")) {
    save_to_memory(compilation, "torch.jit.save", "scripted");
    compilation.expression = "torch.jit.load(file)";
  }
  return compilation;
}

}  // namespace

Route fx_route() {
  return {.name = "fx",
          .nominal_seconds = 0.02,
          .period = 2,
          .in_scripts = {.order = 1},
          .terms = fx_terms,
          .spell = spell_fx};
}

Route jit_route() {
  return {.name = "jit",
          .nominal_seconds = 0.05,
          .period = 2,
          .in_scripts = {.order = 2},
          .terms = jit_terms,
          .spell = spell_jit};
}

}  // namespace torchrift
