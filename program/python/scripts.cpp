#include "program/python/scripts.h"

#include <fmt/format.h>

#include <algorithm>

#include "program/fitting.h"
#include "program/layout.h"
#include "program/python/definitions.h"
#include "program/python/function.h"
#include "program/python/names.h"
#include "program/python/scenario.h"
#include "program/python/state.h"
#include "support/pattern.h"
#include "support/text.h"

namespace torchrift::python {
namespace {

using Aspect = Check::Aspect;

constexpr std::string_view kRaisesAlike = R"py(
try:
    $eager
except Exception as error:
    expected = type(error)
try:
    $compiled
except $expected:
    pass
else:
    raise AssertionError(f"only eager raises {expected.__name__}"))py";

constexpr std::string_view kSelfCheck = R"py(
def record(values):
    """Copies of the values; which need a gradient; and the first to share each one's storage."""
    tensors = {name: t for name, t in values.items() if torch.is_tensor(t)}
    first = {}
    return {
        **values,
        **{name: t.detach().clone() for name, t in tensors.items()},
        "autograd": [t.requires_grad for t in tensors.values()],
        "aliasing": [
            t.numel() and first.setdefault(t.untyped_storage().data_ptr(), name)
            for name, t in tensors.items()
        ],
    }

DECLARED_LIMITS = (
    $limits
)

expected = list($eager)
try:
    steps = zip(expected, list($compiled))
except Exception:
    if any(limit in traceback.format_exc() for limit in DECLARED_LIMITS):
        print("skipped: PyTorch declares that it cannot do this")
        sys.exit(0)
    raise)py";

std::string paragraph(const Lines& lines) { return join(lines, "\n") + "\n"; }

/// Imports and definitions.
std::string head(const Definitions& definitions, const Compilation& compilation,
                 std::set<std::string> imports = {}) {
  imports.insert(definitions.imports.begin(), definitions.imports.end());
  imports.insert(compilation.imports.begin(), compilation.imports.end());
  return import_lines(imports) + "\n" + definitions.source + "\n";
}

/// Random inputs are drawn on the CPU, so that they are the same on every device.
std::string on_its_device(const Program& program, const Compilation& compilation,
                          const std::string& script) {
  static const Pattern kDraw(R"((generator=torch\.manual_seed\(\w+\))\))");
  static const Pattern kAutocast(R"(torch\.autocast\("cpu"\))");
  const auto moved = [&](const std::string& to, const std::string& autocast,
                         const std::string& choice) {
    std::string text = kDraw.replace_all(script, R"($1, device="cpu"))" + to);
    text = kAutocast.replace_all(text, fmt::format("torch.autocast({}, torch.bfloat16)", autocast));
    return text.insert(text.find("\n\n") + 2, choice + "\n\n");
  };
  if (program.options.contains("cuda")) {
    return "import os\n" + moved(".cuda()", R"("cuda")", R"(torch.set_default_device("cuda")
torch.backends.cudnn.allow_tf32 = False
os.environ["TORCHINDUCTOR_EMULATE_DIVISION_ROUNDING"] = "1")");
  }
  if (compilation.choice_of_device.empty()) return script;
  return moved(".to(device)", "device", compilation.choice_of_device);
}

Lines concatenated(std::initializer_list<Lines> parts) {
  Lines lines;
  for (const Lines& part : parts) lines.insert(lines.end(), part.begin(), part.end());
  return lines;
}

std::string callee_of(const Program& program) { return is_module(program) ? kModel : "f"; }

/// A function `run` that plays the steps, and its call for each side.
struct Runner {
  std::string source;
  std::string eager;
  std::string compiled;
};

Runner runner_for(const Program& program, const Definitions& definitions,
                  const Compilation& compilation, const Lines& steps) {
  const Lines start = concatenated(
      {definitions.globals, definitions.construction, input_lines(program, program.inputs)});
  const std::string callee = callee_of(program);
  const std::string compiled = compilation.expression.empty() ? callee : compilation.expression;
  if (compilation.lines.empty() && compilation.around_backward.empty() && !is_module(program))
    return {"def run(fn):\n" + indented(concatenated({start, steps})) + "\n", "run(f)",
            "run(" + compiled + ")"};
  Lines choice;
  if (!compilation.lines.empty())
    choice.push_back(trim("if compiled:\n" + indented(compilation.lines)));
  choice.push_back("fn = " + (compiled == callee
                                  ? callee
                                  : fmt::format("{} if compiled else {}", compiled, callee)));
  return {"def run(compiled):\n" + indented(concatenated({start, choice, steps})) + "\n",
          "run(compiled=False)", "run(compiled=True)"};
}

/// For a `run` that plays both sides.
std::string around_either_backward(const Compilation& compilation) {
  const std::string& context = compilation.around_backward;
  return context.empty() ? "" : context + " if compiled else torch.enable_grad()";
}

size_t final_step(const Program& program) { return program.scenario.size() - 1; }

std::string quoted(const std::string& text) {
  const char quote = text.find('"') == std::string::npos ? '"' : '\'';
  return quote + text + quote;
}

std::string dictionary(const std::vector<Watched>& watched) {
  Lines items;
  for (const Watched& item : watched)
    items.push_back(quoted(item.expression) + ": " + item.expression);
  return fmt::format("{{{}}}", join(items, ", "));
}

std::string assert_close(const std::string& compiled, const std::string& eager,
                         const Check& check) {
  std::string options;
  if (check.rtol && check.atol)
    options += fmt::format(", rtol={:.2g}, atol={:.2g}", *check.rtol, *check.atol);
  if (check.equal_nan) options += ", equal_nan=True";
  return fmt::format("torch.testing.assert_close({}, {}{})", compiled, eager, options);
}

/// Whether both sides can share one set of inputs, so that the script needs no `run`.
bool can_share_inputs(const Program& program, const Check& check) {
  const bool on_result = check.expression.empty() || check.expression.starts_with("out");
  return program.scenario.size() == 1 && on_result && check.aspect != Aspect::Aliasing &&
         is_pure(program);
}

}  // namespace

std::string checked_value(const Check& check) {
  if (check.aspect == Aspect::RequiresGrad) return check.expression + ".requires_grad";
  if (check.aspect != Aspect::Aliasing) return check.expression;
  return fmt::format("{}.untyped_storage().data_ptr() == {}.untyped_storage().data_ptr()",
                     check.expression, check.second_expression);
}

Lines comparison(const std::string& eager, const Lines& between, const std::string& compiled,
                 const Check& check) {
  const auto around = [&](Lines before, const Lines& after) {
    if (check.is_eager_only) before.erase(before.begin());
    return concatenated({before, between, after});
  };
  switch (check.aspect) {
    case Aspect::Values:
      return around({"eager = " + eager},
                    {"compiled = " + compiled, assert_close("compiled", "eager", check)});
    case Aspect::Equality:
      return around(
          {"eager = " + eager},
          {"compiled = " + compiled, R"(assert compiled == eager, f"{eager=}, {compiled=}")"});
    case Aspect::RequiresGrad:
    case Aspect::Aliasing:
      return around(
          {"eager = " + eager},
          {"compiled = " + compiled,
           fmt::format(R"(assert compiled == eager, f"{}: {{eager=}}, {{compiled=}}")",
                       check.aspect == Aspect::Aliasing ? "shares storage" : "requires_grad")});
    case Aspect::Finishes:
      return around({eager + "  # works",
                     fmt::format("faulthandler.dump_traceback_later({}, exit=True)", check.limit)},
                    {compiled + "  # hangs"});
    case Aspect::FitsMemory:
      return around({eager + "  # works",
                     fmt::format("resource.setrlimit(resource.RLIMIT_DATA, ({0} << 20, {0} << 20))",
                                 check.limit >> 20)},
                    {compiled + "  # runs out of memory"});
    case Aspect::RaisesAlike:
      return {fill(kRaisesAlike, {{"eager", eager},
                                  {"compiled", join(concatenated({between, {compiled}}), "\n")},
                                  {"expected", check.any_exception ? "Exception" : "expected"}})};
    case Aspect::Runs:
      break;
  }
  return around({eager + "  # works"}, {compiled + "  # fails"});
}

std::set<std::string> imports_for(const Check& check) {
  if (check.aspect == Aspect::Finishes) return {"faulthandler"};
  if (check.aspect == Aspect::FitsMemory) return {"resource"};
  return {};
}

Harness harness_of(const Program& program) {
  Definitions definitions = definitions_of(program);
  Harness harness{.callee = callee_of(program),
                  .is_module = is_module(program),
                  .options = program.options,
                  .uses_randomness = uses_randomness(program),
                  .compiled_members = std::move(definitions.compiled_members),
                  .graph_edits = std::move(definitions.graph_edits),
                  .state_reads = reads_from_outside(program)};
  const Names names = outer_names(program);
  for (const ValueId parameter : program.parameters()) {
    const Type& type = program.type_of(parameter);
    harness.arguments.push_back({names.at(parameter), type.shape, !type.is_number});
  }
  return harness;
}

std::string import_lines(const std::set<std::string>& modules) {
  std::string standard;
  std::string torch = "import torch\n";
  for (const std::string& module : modules)
    (module.starts_with("torch") ? torch : standard) += "import " + module + "\n";
  return standard + torch;
}

std::string worker_module(const Program& program, const Compilation& compilation) {
  const Lines steps = step_lines(
      program, final_step(program), compilation.around_backward, [&](size_t step, Lines& lines) {
        if (std::holds_alternative<Backward>(program.scenario[step])) {
          lines.push_back(fmt::format("observe({}, gradient={})", step,
                                      dictionary(watched_gradients(program))));
        } else {
          lines.push_back(fmt::format("observe({}, output={}, input={})", step,
                                      dictionary(watched_results(program)),
                                      dictionary(watched_inputs(program))));
        }
      });
  const Definitions definitions = definitions_of(program);
  const std::string choice =
      "fn = " + (compilation.expression.empty() ? callee_of(program) : compilation.expression);
  return on_its_device(program, compilation,
                       head(definitions, compilation) + "def main(observe):\n" +
                           indented(concatenated({definitions.globals,
                                                  definitions.construction,
                                                  input_lines(program, program.inputs),
                                                  compilation.lines,
                                                  {choice},
                                                  steps})));
}

std::string reproducer(const Program& program, const Compilation& compilation, const Check& check) {
  const Definitions definitions = definitions_of(program);
  const std::string top = head(definitions, compilation, imports_for(check));
  const std::string value = checked_value(check);

  // Eager's run could fill a cache in the model, and so hide the fault.
  const bool is_untouched = std::ranges::none_of(
      dresses_of(program), [](const Dress* dress) { return dress->reach == Reach::Copy; });
  if (can_share_inputs(program, check) && is_untouched) {
    const std::string call =
        fmt::format("({}){}", join(call_arguments(program), ", "),
                    value.empty() ? "" : value.substr(std::string_view("out").size()));
    const std::string callee = callee_of(program);
    return on_its_device(
        program, compilation,
        top + paragraph(concatenated(
                  {definitions.construction, input_lines(program, program.inputs),
                   comparison(
                       callee + call, compilation.lines,
                       (compilation.expression.empty() ? callee : compilation.expression) + call,
                       check)})));
  }

  Lines steps = step_lines(program, value.empty() ? final_step(program) : check.step,
                           around_either_backward(compilation), [](size_t, Lines&) {});
  constexpr std::string_view kAssignment = "out = ";
  for (size_t i = 0; i < steps.size(); ++i) {
    // `out` is named only where the next line uses it.
    const std::string& next = i + 1 < steps.size() ? steps[i + 1] : value;
    if (steps[i].starts_with(kAssignment) &&
        (next.starts_with(kAssignment) || next.find("out") == std::string::npos))
      steps[i].erase(0, kAssignment.size());
  }
  if (value == "out" && steps.back().starts_with(kAssignment)) {
    steps.back().replace(0, kAssignment.size(), "return ");
  } else if (!value.empty()) {
    steps.push_back("return " + value);
  }
  const Runner runner = runner_for(program, definitions, compilation, steps);
  return on_its_device(
      program, compilation,
      top + runner.source + paragraph(comparison(runner.eager, {}, runner.compiled, check)));
}

std::string self_checking_script(const Program& program, const Compilation& compilation,
                                 const std::vector<Check>& checks, const Scrutiny& scrutiny) {
  Lines comparisons;
  const Lines steps =
      step_lines(program, final_step(program), around_either_backward(compilation),
                 [&](size_t step, Lines& lines) {
                   const bool is_call = std::holds_alternative<Call>(program.scenario[step]);
                   std::vector<Watched> watched;
                   comparisons.emplace_back("eager, compiled = next(steps)");
                   for (const Check& check : checks) {
                     if (check.step != step) continue;
                     watched.push_back({.expression = check.expression});
                     const std::string key = fmt::format("[{}]", quoted(check.expression));
                     comparisons.push_back(assert_close("compiled" + key, "eager" + key, check));
                   }
                   lines.push_back(fmt::format("yield record({})", dictionary(watched)));
                   if (is_call && scrutiny.compares_aliasing)
                     comparisons.emplace_back(
                         R"(assert compiled["aliasing"] == eager["aliasing"], (compiled, eager))");
                   if (is_call && scrutiny.compares_requires_grad)
                     comparisons.emplace_back(
                         R"(assert compiled["autograd"] == eager["autograd"], (compiled, eager))");
                 });
  Lines limits;
  limits.reserve(scrutiny.declared_limits.size());
  for (const std::string& limit : scrutiny.declared_limits) limits.push_back(quoted(limit) + ",");
  const Definitions definitions = definitions_of(program);
  const Runner runner = runner_for(program, definitions, compilation, steps);
  return on_its_device(program, compilation,
                       head(definitions, compilation, {"sys", "traceback"}) + runner.source +
                           fill(kSelfCheck, {{"eager", runner.eager},
                                             {"compiled", runner.compiled},
                                             {"limits", join(limits, "\n")}}) +
                           "\n" + paragraph(comparisons));
}

}  // namespace torchrift::python
