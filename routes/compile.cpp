// The routes through torch.compile.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "program/options.h"
#include "program/switches.h"
#include "routes/capabilities.h"
#include "routes/routes.h"
#include "routes/spelling.h"
#include "support/text.h"

namespace torchrift {
namespace {

using python::Compilation;
using python::Harness;

std::vector<Switch> switches_in(const std::set<std::string>& options, bool are_inductors) {
  std::vector<Switch> chosen;
  for (const std::string& option : options) {
    const std::optional<Switch> turned = switch_in(option);
    if (turned && (turned->owner == "inductor") == are_inductors) chosen.push_back(*turned);
  }
  return chosen;
}

std::string setting_of(const Switch& turned) {
  return fmt::format(R"("{}": {})", turned.setting, turned.is_on ? "True" : "False");
}

/// What Inductor's options and switches need of the target, or what the others do.
void add_needs(Terms& terms, const std::set<std::string>& options, bool are_inductors) {
  for (const Option& option : kOptions) {
    if (!option.needs.empty() && option.settings.empty() != are_inductors &&
        options.contains(std::string(option.name)))
      terms.needs.emplace_back(option.needs);
  }
  for (const Switch& turned : switches_in(options, are_inductors))
    terms.switches.push_back(turned.name());
}

Terms compile_terms(const std::set<std::string>& options) {
  Terms terms{.needs_a_graph = true};
  if (options.contains("fullgraph")) {
    terms.keeps_exception_types = false;
    terms.demands.insert(Demand::WholeGraph);
  }
  if (options.contains("reduce_overhead")) terms.demands.insert(Demand::CudaGraphs);
  if (options.contains("mark_dynamic")) {
    terms.demands.insert(Demand::MarkedSizes);
    terms.needs.emplace_back("torch._dynamo.mark_dynamic");
  }
  if (options.contains("mark_unbacked")) {
    terms.demands.insert({Demand::MarkedSizes, Demand::OpenSizes, Demand::OpenSizeOfOne});
    terms.needs.emplace_back("torch._dynamo.decorators.mark_unbacked");
  }
  if (options.contains("capture_data") || options.contains("fullgraph"))
    terms.demands.insert(Demand::OpenSizes);
  // A graph has one error for all that it checks of data.
  if (terms.demands.contains(Demand::OpenSizes)) terms.keeps_exception_types = false;
  add_needs(terms, options, false);
  if (options.contains("compile_method")) terms.needs.emplace_back("torch.nn.Module.compile");
  return terms;
}

/// Freezing makes constants of the weights, and works only without autograd.
void allow_for_freezing(Terms& terms) {
  terms.keeps_autograd = terms.follows_state = terms.keeps_aliasing = false;
}

/// An option of the route `triton`, which no program has.
constexpr const char* kInterpreted = "interpreted";

/// Several options fill one dict of passes, and of two entries with one key Python keeps the last.
void add_setting(python::Lines& chosen, std::string_view setting) {
  const size_t dict = setting.find('{');
  const auto earlier = std::ranges::find_if(
      chosen, [&](const std::string& other) { return other.starts_with(setting.substr(0, dict)); });
  if (dict == std::string_view::npos || earlier == chosen.end()) {
    chosen.emplace_back(setting);
  } else {
    *earlier += fmt::format(" | {}", setting.substr(dict));
  }
}

python::Lines chosen_settings(const std::set<std::string>& options) {
  const bool is_interpreted = options.contains(kInterpreted);
  python::Lines chosen;
  for (const Option& option : kOptions) {
    const bool is_for_triton = option.settings.starts_with(R"("triton.)") ||
                               option.settings.starts_with(R"("combo_kernels)");
    const bool applies = is_interpreted ? !option.settings.starts_with(R"("cpp)")
                                        : !is_for_triton || options.contains("cuda");
    if (applies && !option.settings.empty() && options.contains(std::string(option.name)))
      add_setting(chosen, option.settings);
  }
  return chosen;
}

Compilation spell_call(const Harness& harness, const std::string& backend) {
  Compilation compilation;
  python::Lines arguments;
  if (!backend.empty()) arguments.push_back("backend=" + backend);
  for (const std::string& member : harness.compiled_members)
    compilation.lines.push_back(fmt::format("{0} = torch.compile({0}{1})", member,
                                            backend.empty() ? "" : ", " + arguments[0]));
  for (const char* flag : {"dynamic", "fullgraph"}) {
    if (harness.has(flag)) arguments.push_back(fmt::format("{}=True", flag));
  }
  python::Lines chosen = chosen_settings(harness.options);
  if (harness.has(kInterpreted)) chosen.emplace_back(R"("cpu_backend": "triton")");
  for (const Switch& turned : switches_in(harness.options, true))
    chosen.push_back(setting_of(turned));
  if (const std::string settings = inductor_settings(harness, chosen);
      backend.empty() && !settings.empty())
    arguments.push_back("options=" + settings);
  if (!harness.more_settings.empty()) arguments.push_back(harness.more_settings);

  const auto marked = std::ranges::find_if(harness.arguments, [](const auto& argument) {
    return !argument.shape.empty() && argument.shape[0] > 1;
  });
  if (harness.has("mark_dynamic") && marked != harness.arguments.end())
    compilation.lines.push_back(fmt::format("torch._dynamo.mark_dynamic({}, 0)", marked->name));
  if (harness.has("mark_unbacked") && !harness.has("mark_dynamic") &&
      marked != harness.arguments.end())
    compilation.lines.push_back(
        fmt::format("torch._dynamo.decorators.mark_unbacked({}, 0)", marked->name));
  if (harness.has("compile_method") && harness.is_module) {
    compilation.lines.push_back(
        fmt::format("{}.compile({})", harness.callee, join(arguments, ", ")));
    return compilation;
  }
  arguments.insert(arguments.begin(), harness.callee);
  compilation.expression = fmt::format("torch.compile({})", join(arguments, ", "));
  if (harness.has("as_model") && harness.state_reads) {
    compilation.lines.push_back(harness.callee + " = " + std::exchange(compilation.expression, {}));
    for (const std::string& read : *harness.state_reads) compilation.lines.push_back("_ = " + read);
  }
  return compilation;
}

Compilation called_under(std::string_view context, Compilation compilation,
                         const Harness& harness) {
  std::string callee = harness.callee;
  if (!compilation.expression.empty() && !harness.is_module) {
    callee = compilation.expression;
  } else if (!compilation.expression.empty()) {
    // Each has a name of its own, since a lambda looks its name up late.
    callee = fmt::format("optimized{}",
                         compilation.lines.empty() ? "" : std::to_string(compilation.lines.size()));
    compilation.lines.push_back(callee + " = " + compilation.expression);
  }
  // Through a lambda, since a decorator would look up attributes of a module.
  if (harness.is_module) {
    callee =
        fmt::format("lambda {0}: {1}({0})", harness.is_users ? "*args, **kwargs" : "*args", callee);
  }
  compilation.expression = fmt::format("torch.{}({})", context, callee);
  return compilation;
}

/// Dynamo reads this setting before `options` take effect, and otherwise makes inputs of the
/// weights.
Compilation frozen(Compilation compilation, const Harness& harness) {
  compilation.imports.emplace("torch._inductor.config");
  return called_under("no_grad()",
                      called_under("_inductor.config.patch(freezing=True)", compilation, harness),
                      harness);
}

Compilation spell_compile(const Harness& harness, const std::string& backend) {
  Compilation compilation = spell_call(harness, backend);
  if (harness.has("compiled_autograd")) {
    compilation.imports.emplace("torch._dynamo.compiled_autograd");
    compilation.around_backward =
        fmt::format("torch._dynamo.compiled_autograd._enable(torch.compile({}))",
                    backend.empty() ? "" : "backend=" + backend);
  }
  for (const Option& option : kOptions) {
    if (option.context.empty() || !harness.options.contains(std::string(option.name))) continue;
    compilation = called_under(option.context, compilation, harness);
    if (option.context.starts_with("_functorch"))
      compilation.imports.emplace("torch._functorch.config");
  }
  for (const Switch& turned : switches_in(harness.options, false)) {
    compilation =
        called_under(fmt::format("_{}.config.patch({{{}}})", turned.owner, setting_of(turned)),
                     compilation, harness);
    compilation.imports.insert(fmt::format("torch._{}.config", turned.owner));
  }
  return compilation;
}

}  // namespace

Route compile_route(std::string name, const std::string& backend,
                    const std::set<std::string>& imports) {
  const bool is_inductor = backend.empty();
  return {.name = std::move(name),
          .nominal_seconds = is_inductor ? 0.8 : 0.1,
          .generates_code = is_inductor,
          .terms =
              [=](const std::set<std::string>& options) {
                Terms terms = compile_terms(options);
                if (!is_inductor) return terms;
                for (const std::string& setting : chosen_settings(options))
                  terms.needs.push_back(inductor_capability(setting));
                add_needs(terms, options, true);
                if (options.contains("checked_kernels"))
                  terms.needs.insert(terms.needs.end(), kCheckingNeeds.begin(),
                                     kCheckingNeeds.end());
                if (options.contains("product_templates")) terms.demands.insert(Demand::Templates);
                // Generated code has one error for all that it checks.
                terms.keeps_exception_types = false;
                terms.batches_siblings =
                    options.contains("batch_fusions") || options.contains("aten_batch_fusions");
                if (options.contains("freezing")) allow_for_freezing(terms);
                return terms;
              },
          .spell =
              [=](const Harness& harness) {
                Compilation compilation = spell_compile(harness, backend);
                compilation.imports.insert(imports.begin(), imports.end());
                if (is_inductor && harness.has("checked_kernels")) {
                  compilation.imports.emplace("torchrift_runtime.checked_kernels");
                  compilation.lines.insert(compilation.lines.begin(),
                                           "torchrift_runtime.checked_kernels.check_kernels()  # "
                                           "`torchrift check` provides it");
                }
                return is_inductor && harness.has("freezing") ? frozen(compilation, harness)
                                                              : compilation;
              }};
}

Route triton_route() {
  static constexpr std::string_view kChoiceOfDevice =
      R"(# It was seen in Triton's interpreter, which `torchrift check` provides.
device = "cuda" if torch.cuda.is_available() else "cpu"
if device == "cuda":
    torch.set_default_device(device)
else:
    from torchrift_runtime.interpreter import stand_in_for_a_gpu
    stand_in_for_a_gpu({}))";
  const auto own_options = [](std::set<std::string> options) {
    // These build or time C++.
    for (const char* name : {"checked_kernels", "freezing", "max_autotune", "product_templates"})
      options.erase(name);
    options.emplace(kInterpreted);
    return options;
  };
  const Route inductor = compile_route("inductor", "");
  return {.name = "triton",
          .builds_on = {"inductor"},
          .nominal_seconds = 0.4,
          .needs = "triton",
          .is_optional = true,
          .generates_code = true,
          .period = 3,
          // The two back ends share all but their kernels, so each gets programs of its own.
          .spares = {"aot", "inductor"},
          .terms =
              [=](const std::set<std::string>& options) {
                Terms terms = inductor.terms(own_options(options));
                terms.demands.insert(Demand::Interpreter);
                // Or else what `inductor` is excused for would be filed here.
                if (options.contains("freezing")) allow_for_freezing(terms);
                return terms;
              },
          .spell =
              [=](Harness harness) {
                harness.options = own_options(harness.options);
                Compilation compilation = inductor.spell(harness);
                compilation.choice_of_device = fmt::format(
                    kChoiceOfDevice, harness.has("wide_indices") ? "wide_indices=True" : "");
                return compilation;
              }};
}

Route inference_route() {
  return {.name = "inference",
          .builds_on = {"aot"},
          .period = 4,
          .terms =
              [](const std::set<std::string>& options) {
                Terms terms = options.contains("uncompiled") ? Terms{} : compile_terms(options);
                terms.keeps_autograd = false;
                return terms;
              },
          .spell =
              [](const Harness& harness) {
                return called_under(
                    harness.has("inference_mode") ? "inference_mode()" : "no_grad()",
                    harness.has("uncompiled") ? Compilation{}
                                              : spell_compile(harness, R"("aot_eager")"),
                    harness);
              }};
}

}  // namespace torchrift
