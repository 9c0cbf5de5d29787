// The routes through torch.export.

#include <fmt/format.h>

#include "routes/routes.h"
#include "routes/spelling.h"
#include "support/text.h"

namespace torchrift {
namespace {

using python::Compilation;
using python::Harness;

Terms export_terms(const std::set<std::string>& options) {
  Terms terms{.reach = Reach::Trace,
              .needs_module = true,
              .keeps_autograd = false,
              .keeps_aliasing = false,
              .keeps_exception_types = false,
              .follows_state = false,
              .takes_other_shapes = options.contains("dynamic"),
              .takes_other_arguments = false,
              .demands = {Demand::Export}};
  if (options.contains("dynamic")) terms.needs.emplace_back("torch.export.Dim.AUTO");
  if (options.contains("draft")) terms.needs.emplace_back("torch.export.draft_export");
  return terms;
}

/// The first argument with several rows gives the batch's size.
std::string batch_shapes(const Harness& harness) {
  python::Lines shapes;
  std::optional<int64_t> rows;
  for (const Harness::Argument& argument : harness.arguments) {
    const int64_t own = argument.shape.empty() ? 0 : argument.shape[0];
    if (!rows && own > 1) rows = own;
    shapes.emplace_back(own == rows ? R"({0: torch.export.Dim("batch")})" : "None");
  }
  return "[" + join(shapes, ", ") + "]";
}

std::string dynamic_shapes(const Harness& harness) {
  if (harness.has("named_batch")) return batch_shapes(harness);
  if (!harness.arguments[0].dynamic_dims)
    return "[[torch.export.Dim.AUTO] * t.dim() for t in " + example_inputs(harness) + "]";
  python::Lines shapes;
  for (const Harness::Argument& argument : harness.arguments) {
    python::Lines dims;
    for (const size_t dim : argument.dynamic_dims.value_or(std::vector<size_t>{}))
      dims.push_back(fmt::format("{}: torch.export.Dim.AUTO", dim));
    shapes.push_back("{" + join(dims, ", ") + "}");
  }
  return "[" + join(shapes, ", ") + "]";
}

/// Defines `exported`.
Compilation spell_export(const Harness& harness) {
  std::string settings = harness.has("strict") ? ", strict=True" : "";
  Compilation compilation;
  if (harness.has("dynamic") && !harness.arguments.empty()) {
    compilation.lines.push_back("shapes = " + dynamic_shapes(harness));
    settings += ", dynamic_shapes=shapes";
  }
  const auto add_export = [&](const std::string& module) {
    compilation.lines.push_back(fmt::format("exported = torch.export.{}({}, {}{})",
                                            harness.has("draft") ? "draft_export" : "export",
                                            module, example_inputs(harness), settings));
  };
  add_export(harness.callee);
  if (harness.has("exported_twice")) add_export("exported.module()");
  return compilation;
}

}  // namespace

Route export_route() {
  return {.name = "export",
          .builds_on = {"aot"},
          .nominal_seconds = 0.2,
          .needs = "torch.export.export(model, args, strict=...)",
          .period = 3,
          .in_scripts = {.order = 3},
          .terms = export_terms,
          .spell = [](const Harness& harness) {
            Compilation compilation = spell_export(harness);
            if (harness.has("decompositions"))
              compilation.lines.emplace_back("exported = exported.run_decompositions()");
            if (harness.has("save_and_load"))
              save_to_memory(compilation, "torch.export.save", "exported");
            const std::string program =
                harness.has("save_and_load") ? "torch.export.load(file)" : "exported";
            compilation.expression = harness.has("unflatten")
                                         ? fmt::format("torch.export.unflatten({})", program)
                                         : program + ".module()";
            return compilation;
          }};
}

Route aoti_route() {
  return {.name = "aoti",
          .builds_on = {"export", "inductor"},
          .nominal_seconds = 12,
          .needs = "torch._inductor.aoti_compile_and_package(program, inductor_configs=...)",
          .generates_code = true,
          .period = 150,
          .in_scripts = {.order = 8, .lowers_to = "export"},
          .terms =
              [](const std::set<std::string>& options) {
                Terms terms = export_terms(options);
                terms.takes_other_shapes = false;  // a package does not check what export assumed
                return terms;
              },
          .spell =
              [](const Harness& harness) {
                Compilation compilation = spell_export(harness);
                const std::string settings = inductor_settings(harness);
                compilation.lines.push_back(
                    fmt::format("package = torch._inductor.aoti_compile_and_package(exported{})",
                                settings.empty() ? "" : ", inductor_configs=" + settings));
                compilation.expression = "torch._inductor.aoti_load_package(package)";
                return compilation;
              }};
}

Route onnx_route() {
  return {.name = "onnx",
          .builds_on = {"export"},
          .nominal_seconds = 1,
          .needs = "onnx and onnxscript and onnxruntime",
          .is_optional = true,
          .generates_code = true,
          .period = 4,
          .terms =
              [](const std::set<std::string>& options) {
                Terms terms = export_terms(options);
                terms.demands.insert(Demand::Onnx);
                terms.takes_other_shapes = false;  // a graph does not check what export assumed
                return terms;
              },
          .spell =
              [](const Harness& harness) {
                Compilation compilation = spell_export(harness);
                compilation.lines.emplace_back(
                    "session = torch.onnx.export(exported, dynamo=True, verbose=False)");
                compilation.expression =
                    "(lambda *args: exported.call_spec.out_spec.unflatten(session(*args)))";
                return compilation;
              }};
}

}  // namespace torchrift
