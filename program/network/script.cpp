#include "program/network/script.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "program/network/blocks.h"
#include "program/network/inputs.h"
#include "program/network/library.h"
#include "support/pattern.h"
#include "support/text.h"

namespace torchrift::network {
namespace {

using python::Compilation;
using python::Harness;
using python::Lines;

constexpr const char* kMethod = "layer.forward";
constexpr const char* kPositional = "positional";

constexpr std::string_view kPositionalClass = R"(class Positional(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.model = model

    def forward(self, $parameters):
        out = self.model($arguments)
        return $result

positional = Positional().train(model.training))";

constexpr std::string_view kWatchedMethod = R"(@functools.wraps(fn)
def forward(*args, **kwargs):
    out = fn(*args, **kwargs)
    seen.append($value)
    return out

layer.forward = forward)";

constexpr std::string_view kLoad =
    "model.load_state_dict({k: v * 0.9 if v.is_floating_point() else v "
    "for k, v in model.state_dict().items()})";

void append(Lines& lines, const Lines& more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

std::string names_of_inputs(const Interface& interface) {
  Lines names;
  for (const Input& input : interface.inputs) names.push_back(input.name);
  return join(names, ", ");
}

/// Its first name, and what follows that.
std::pair<std::string, std::string> split_at_root(const std::string& path) {
  const size_t end = std::min(path.find_first_of(".["), path.size());
  return {path.substr(0, end), path.substr(end)};
}

class Writer {
 public:
  Writer(const Network& network, const Harness& harness, const Compilation& compilation)
      : network_(network), harness_(harness), compilation_(compilation) {
    imports_ = compilation.imports;
  }

  [[nodiscard]] bool compiles_a_method() const { return harness_.callee == kMethod; }

  [[nodiscard]] std::string compiled() const {
    return compilation_.expression.empty() ? harness_.callee : compilation_.expression;
  }

  /// `making` defines `fn`, or replaces the method.
  Lines body(const Lines& making, size_t calls) {
    Lines lines = building();
    std::optional<bool> was_training;
    for (size_t index = 0; index < std::min(calls, network_.calls.size()); ++index) {
      const Call& call = network_.calls[index];
      const auto has = [&](const char* manner) { return call.manners.contains(manner); };
      if (has("step"))
        append(lines, {"torch.optim.SGD(model.parameters(), lr=1e-3).step()", "model.zero_grad()"});
      if (has("load")) lines.emplace_back(kLoad);
      if (has("copy")) lines.push_back("model = " + imported("copy") + ".deepcopy(model)");
      if (std::exchange(was_training, has("train")) != has("train"))
        lines.emplace_back(has("train") ? "model.train()" : "model.eval()");
      // A compiler need not leave the generator as eager does.
      if (index > 0) lines.push_back(fmt::format("torch.manual_seed({})", index));
      append(lines, input_lines(network_, call));
      if (index == 0 || has("copy")) {
        append(lines, callee_lines());
        append(lines, making);
        if (has("train")) lines.emplace_back("torch.manual_seed(0)");
      }
      append(lines, call_lines(call));
    }
    return lines;
  }

  std::string imported(std::string module) { return *imports_.insert(std::move(module)).first; }

  std::string file(const std::string& ending) {
    const Source& source = network_.source;
    std::string top;
    if (!source.blocks.empty()) {
      const std::string classes = definitions_of_blocks(source);
      top = classes.find(" F.") == std::string::npos && classes.find("(F.") == std::string::npos
                ? ""
                : "import torch.nn.functional as F\n";
      top += "from torch import nn\n\n\n" + classes + "\n\n";
    } else if (network_.is_users()) {
      top = import_of_the_users();
    }
    if (!compilation_.choice_of_device.empty()) top += "\n" + compilation_.choice_of_device + "\n";
    return trim(python::import_lines(imports_)) + "\n" + top + "\n" + ending + "\n";
  }

 private:
  std::string import_of_the_users() {
    static const Pattern kName(R"([A-Za-z_]\w*)");
    const std::filesystem::path file = network_.source.file;
    const std::string& function = network_.source.function;
    const std::string module = file.stem();
    const std::string path = fmt::format("\n{}.path.insert(0, {})\n", imported("sys"),
                                         dump(file.parent_path().string()));
    if (kName.match(module))
      return path + fmt::format("from {} import {}{}\n", module, function,
                                function == "build" ? "" : " as build");
    return path + fmt::format("build = {}.import_module({}).{}\n", imported("importlib"),
                              dump(module), function);
  }

  Lines building() {
    const Source& source = network_.source;
    Lines lines{"torch.manual_seed(0)"};
    for (const std::string& module : network_.interface.seeds)
      lines.push_back(imported(module) + (module == "random" ? ".seed(0)" : ".random.seed(0)"));
    if (network_.is_users()) {
      lines.push_back(network_.interface.targets + " = build()");
    } else if (source.blocks.empty()) {
      imported(kLibrary);
      append(lines, building_of_library(source));
    } else {
      lines.emplace_back("model = Model()");
    }
    if (const std::string dtype = dtype_of(network_); !dtype.empty())
      lines.push_back(fmt::format("model.to(torch.{})", dtype));
    return lines;
  }

  [[nodiscard]] Lines callee_lines() const {
    const Interface& interface = network_.interface;
    if (harness_.callee == kPositional) {
      return {python::fill(kPositionalClass, {{"parameters", names_of_inputs(interface)},
                                              {"arguments", interface.arguments},
                                              {"result", interface.result}})};
    }
    if (!compiles_a_method()) return {};
    if (network_.submodule.empty()) return {"layer = model"};
    return {fmt::format("layer = model.get_submodule({})", dump(network_.submodule))};
  }

  [[nodiscard]] Lines call_lines(const Call& call) const {
    const Interface& interface = network_.interface;
    std::string line = fmt::format(
        "out = {}({})", compiles_a_method() ? "model" : "fn",
        harness_.callee == kPositional ? names_of_inputs(interface) : interface.arguments);
    if (network_.has("generate")) {
      line =
          fmt::format("model.generate({}, min_new_tokens=3, max_new_tokens=3, do_sample=False{})",
                      interface.arguments,
                      network_.has("static_cache") ? R"(, cache_implementation="static")" : "");
    }
    Lines contexts;
    for (const char* name : {"no_grad", "inference_mode"}) {
      if (call.manners.contains(name)) contexts.push_back(fmt::format("torch.{}()", name));
    }
    if (network_.has("autocast")) contexts.emplace_back(R"(torch.autocast("cpu", torch.bfloat16))");
    Lines lines{contexts.empty() ? line
                                 : fmt::format("with {}:\n    {}", join(contexts, ", "), line)};
    if (!call.manners.contains("backward")) return lines;
    // From a plain sum, the gradient of a softmax or a norm is zero.
    const bool is_named = interface.result == "out";
    if (!is_named) lines.push_back("y = " + interface.result);
    lines.push_back(
        fmt::format("{0}.backward(torch.arange({0}.numel()).cos().to({0}).view_as({0}))",
                    is_named ? "out" : "y"));
    return lines;
  }

  const Network& network_;
  const Harness& harness_;
  const Compilation& compilation_;
  std::set<std::string> imports_;
};

/// The calls up to and with so many backward passes.
size_t calls_for(const Network& network, size_t backward_passes) {
  size_t calls = 0;
  while (calls < network.calls.size() && backward_passes > 0)
    backward_passes -= network.calls[calls++].manners.count("backward");
  return calls;
}

/// A path starts from any of the script's names for the model.
std::string in_scope(const std::string& path, const Harness& harness, bool is_of_a_gradient) {
  const auto [root, rest] = split_at_root(path);
  if (harness.callee != kMethod) {
    const bool is_the_callee = root == "fn" || root.starts_with("optimized") ||
                               (root == "model" && harness.callee == kPositional);
    return is_the_callee ? harness.callee + rest : path;
  }
  if (root == "self") return "layer" + rest;
  const bool is_argument =
      !is_of_a_gradient && root != "out" && root.find('(') == std::string::npos;
  return is_argument ? fmt::format("kwargs[{}]{}", dump(root), rest) : path;
}

}  // namespace

Harness harness_of(const Network& network, bool is_traced) {
  const Interface& interface = network.interface;
  Harness harness{.callee = "model",
                  .is_module = true,
                  .options = network.options,
                  .is_users = true,
                  .uses_randomness = network.has("train")};
  if (is_traced && (interface.arguments != names_of_inputs(interface) || interface.result != "out"))
    harness.callee = kPositional;
  if (!network.submodule.empty() || network.has("generate")) {
    harness.callee = kMethod;
    harness.is_module = false;
  }
  for (const Input& input : interface.inputs) {
    std::vector<size_t> dynamic_dims;
    for (size_t dim = 0; dim < input.axes.size(); ++dim) {
      if (input.axes[dim] >= 0 && interface.axes[input.axes[dim]].size() > 1)
        dynamic_dims.push_back(dim);
    }
    harness.arguments.push_back(
        {input.name, shape_of(input, network.calls.at(0)), true, dynamic_dims});
  }
  return harness;
}

std::string script(const Network& network, const Harness& harness, const Compilation& compilation) {
  Writer writer(network, harness, compilation);
  Lines making = compilation.lines;
  making.push_back(
      fmt::format("{} = {}", writer.compiles_a_method() ? kMethod : "fn", writer.compiled()));
  return writer.file(join(writer.body(making, SIZE_MAX), "\n"));
}

std::string reproducer(const Network& network, const Harness& harness,
                       const Compilation& compilation, python::Check check, bool is_of_a_gradient) {
  Writer writer(network, harness, compilation);
  for (std::string* path : {&check.expression, &check.second_expression})
    *path = path->empty() ? "" : in_scope(*path, harness, is_of_a_gradient);
  std::string value = python::checked_value(check);
  size_t calls = is_of_a_gradient ? calls_for(network, check.step + 1) : check.step + 1;
  if (value.empty()) calls = SIZE_MAX;

  Lines making;
  if (!compilation.lines.empty())
    making.push_back(trim("if compiled:\n" + python::indented(compilation.lines)));
  const bool is_watched = writer.compiles_a_method() && !value.empty() && !is_of_a_gradient;
  making.push_back(fmt::format("{} = {} if compiled else {}",
                               writer.compiles_a_method() && !is_watched ? kMethod : "fn",
                               writer.compiled(), harness.callee));
  if (is_watched) {
    writer.imported("functools");
    if (check.aspect == python::Check::Aspect::Values) value += ".clone()";
    append(making, {"seen = []", python::fill(kWatchedMethod, {{"value", value}})});
    value = fmt::format("seen[{}]", check.step);
    calls = SIZE_MAX;
  }
  Lines body = writer.body(making, calls);
  if (!value.empty()) body.push_back("return " + value);
  for (const std::string& module : python::imports_for(check)) writer.imported(module);
  return writer.file(fmt::format(
      "def run(compiled):\n{}\n\n{}", python::indented(body),
      join(python::comparison("run(compiled=False)", {}, "run(compiled=True)", check), "\n")));
}

}  // namespace torchrift::network
