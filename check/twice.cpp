#include "check/twice.h"

#include <fmt/format.h>

#include <algorithm>

#include "check/preparation.h"
#include "program/source/scopes.h"
#include "support/text.h"

namespace torchrift::scripts {
namespace {

using namespace source;
using Block = std::vector<Node>;

Node either(const std::string& flag, Node in_eager, Node otherwise) {
  return {.type = "IfExp",
          .fields = {{"test", {name(flag)}},
                     {"body", {std::move(in_eager)}},
                     {"orelse", {std::move(otherwise)}}}};
}

bool is_tracer(const std::string& function) {
  static const Names kTracers{"torch.fx.symbolic_trace",
                              "torch.jit.trace",
                              "torch.jit.script",
                              "torch.export.export",
                              "torch.export.export_for_training",
                              "torch._inductor.aoti_compile_and_package",
                              "torch._inductor.aoti_load_package"};
  return kTracers.contains(function);
}

/// With the flag set, each compiler and tracer gives back what it was given.
void obey(Node& module, const std::string& flag) {
  for_each_compile(module, [&](Node& call) {
    Node value = name(flag);
    for (const Node& option : call.all("keywords")) {
      if (option.text == "disable") value = either(flag, constant("True"), option["value"]);
    }
    std::erase_if(call.edit("keywords"),
                  [](const Node& option) { return option.text == "disable"; });
    call.edit("keywords").push_back(keyword("disable", std::move(value)));
  });
  const std::map<std::string, std::string> imports = imports_of(module);
  rewrite(module, [&](Node& node) {
    for (size_t i = 0; i < node.all("decorator_list").size(); ++i) {
      Node& decorator = node.edit("decorator_list")[i];
      if (is_tracer(full_name(decorator, imports)))
        decorator = either(flag, {"expression", "lambda f: f"}, decorator);
    }
    const Node& function = node["func"];
    const bool is_method = function.is("Attribute") &&
                           (function.text == "module" || function.text == "run_decompositions") &&
                           (function.text != "module" || !node.has("args"));
    if (!is_method && !(is_tracer(full_name(function, imports)) && node.has("args"))) return;
    Node& subject = is_method ? node.edit("func")[0].edit("value")[0] : node.edit("args")[0];
    Node original = subject;
    // One condition serves a whole chain of them.
    if (subject.is("IfExp") && subject["test"].text == flag) {
      original = subject["body"];
      subject = Node(subject["orelse"]);
    }
    node = either(flag, std::move(original), node);
  });
}

Node module_of(Block body) { return {.type = "Module", .fields = {{"body", std::move(body)}}}; }

/// Whether a definition can be made before `inside` has run.
bool stands_alone(Node definition, const std::string& flag, const Block& inside) {
  if (all_names(definition).contains(flag)) return false;
  rewrite(definition, [](Node& node) {
    if (node.is("FunctionDef")) node.edit("body").clear();
  });
  const std::map<std::string, int> later = bindings_of(module_of(inside));
  return std::ranges::none_of(all_names(definition),
                              [&](const std::string& name) { return later.contains(name); });
}

}  // namespace

Node run_twice(Node module, const Folding& folding) {
  Names taken = all_names(module);
  const std::string flag = fresh_name("eager", taken);
  const std::string function = fresh_name("run", taken);
  obey(module, flag);

  Block outside;
  Block inside;
  for (const Node& statement : module.all("body")) {
    const bool stays = is_import(statement) || (!folding.is_whole && is_definition(statement) &&
                                                stands_alone(statement, flag, inside));
    (stays ? outside : inside).push_back(statement);
  }
  if (!imports_of(module).contains("torch")) outside.insert(outside.begin(), import_of("torch"));
  const Names needed_outside = unbound_names(module_of(outside));
  std::vector<std::string> globals;
  for (const auto& [variable, count] : bindings_of(module_of(inside))) {
    if (!variable.empty() && (folding.is_whole || needed_outside.contains(variable)))
      globals.push_back(variable);
  }
  if (folding.catches) {
    const Node handler{.type = "ExceptHandler",
                       .text = "error",
                       .fields = {{"type", {name("Exception")}},
                                  {"body", {verbatim("return type(error).__name__")}}}};
    inside = {{.type = "Try", .fields = {{"body", inside}, {"handlers", {handler}}}}};
  } else if (!inside.empty() && dotted_name(inside.back()["targets"]) == folding.result) {
    inside.back() = {.type = "Return", .fields = {{"value", inside.back().all("value")}}};
  } else {
    inside.push_back(verbatim("return " + folding.result));
  }
  if (!globals.empty()) inside.insert(inside.begin(), verbatim("global " + join(globals, ", ")));

  const Node signature{.type = "arguments", .fields = {{"args", {{"arg", flag}}}}};
  outside.push_back({.type = "FunctionDef",
                     .text = function,
                     .fields = {{"args", {signature}}, {"body", inside}}});
  outside.push_back(verbatim(fmt::format(fmt::runtime(folding.assertion),
                                         fmt::format("{}({}=False)", function, flag),
                                         fmt::format("{}({}=True)", function, flag))));
  return module_of(std::move(outside));
}

}  // namespace torchrift::scripts
