#include "check/cut_outs.h"

#include <algorithm>
#include <ranges>

#include "check/preparation.h"
#include "program/source/scopes.h"

namespace torchrift::scripts {
namespace {

using namespace source;
using Block = std::vector<Node>;

constexpr const char* kBackendsPlace = "__torchrift_backend__";

Node module_of(Block body) { return {.type = "Module", .fields = {{"body", std::move(body)}}}; }

Node backend_in(Node original) {
  Node backend = name(kBackendsPlace);
  for_each_compile(original, [&](const Node& call) {
    for (const Node& option : call.all("keywords")) {
      if (option.text == "backend" && !option["value"].is("Constant")) backend = option["value"];
    }
  });
  return backend;
}

/// It may act on the compiler though nothing names it: by a setting, or by registering something.
bool may_set_up(const Node& statement, const std::map<std::string, std::string>& imports,
                const std::vector<std::string>& libraries) {
  if (is_import(statement)) {
    const std::string& module = statement.is("Import") ? statement["names"].text : statement.text;
    return std::ranges::count(libraries, module.substr(0, module.find('.'))) == 0;
  }
  const Node& target = statement["targets"];
  const Node& decorator = statement["decorator_list"];
  const std::array actors{&target, &target["value"], &decorator, &decorator["func"],
                          statement.is("Expr") ? &statement["value"]["func"] : &target};
  return std::ranges::any_of(actors, [&](const Node* actor) {
    const std::string full = full_name(*actor, imports);
    return full.starts_with("torch._") || full.starts_with("torch.set_") ||
           full.starts_with("torch.library.") || full.starts_with("torch.backends.");
  });
}

/// The original's statements that define what the cut-out lacks, and those that `is_wanted`.
Node with_preamble(const Node& cut_out, const Node& original, const Predicate& is_wanted) {
  const Block& statements = original.all("body");
  std::vector<bool> is_kept(statements.size());
  Names needed = unbound_names(cut_out);
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (size_t i = 0; i < statements.size(); ++i) {
      const Node alone = module_of({statements[i]});
      const auto is_needed = [&](const auto& binding) { return needed.contains(binding.first); };
      if (is_kept[i] ||
          !(is_wanted(statements[i]) || std::ranges::any_of(bindings_of(alone), is_needed)))
        continue;
      is_kept[i] = has_grown = true;
      needed.merge(unbound_names(alone));
    }
  }
  Block body;
  for (size_t i = 0; i < statements.size(); ++i) {
    if (is_kept[i]) body.push_back(statements[i]);
  }
  for (const Node& statement : cut_out.all("body")) {
    const auto is_same = [&](const Node& other) { return is_same_code(statement, other); };
    if (!is_import(statement)) {
      body.push_back(statement);
    } else if (std::ranges::none_of(body, is_same)) {
      body.insert(body.begin(), statement);
    }
  }
  return module_of(std::move(body));
}

bool is_embedded_file(const Node& node) {
  return node.is("Call") && dotted_name(node["func"]) == "io.BytesIO" &&
         dotted_name(node["args"]["func"]) == "bytes.fromhex";
}

}  // namespace

std::vector<std::string> standing_alone(ScriptWorker& worker, const ScriptRun& run,
                                        const std::string& original) {
  const Node whole = worker.parse(original).module.value_or(Node{"Module"});
  const std::map<std::string, std::string> imports = imports_of(whole);
  const Node backend = backend_in(whole);
  const std::array<Predicate, 2> wishes{
      [](const Node&) { return false; },
      [&](const Node& statement) { return may_set_up(statement, imports, run.libraries); }};
  std::vector<std::string> scripts;
  for (const std::string& text : run.cut_outs) {
    Node cut_out = worker.parse(text).module.value_or(Node{"Module"});
    rewrite(cut_out, [&](Node& node) {
      if (node.is("Name") && node.text == kBackendsPlace) node = backend;
    });
    for (const Predicate& is_wanted : wishes) {
      std::string script = worker.render(with_preamble(cut_out, whole, is_wanted));
      if (!script.empty() && std::ranges::count(scripts, script) == 0)
        scripts.push_back(std::move(script));
    }
  }
  return scripts;
}

bool has_recorded_values(ScriptWorker& worker, const std::string& script) {
  const auto holds_values = [](const Node& node) {
    return is_embedded_file(node) ||
           (node.is("Call") && dotted_name(node["func"]) == "torch.tensor");
  };
  return !find_all(worker.parse(script).module.value_or(Node{"Module"}), holds_values).empty();
}

std::string with_data_in_files(ScriptWorker& worker, const std::string& script,
                               const std::function<std::string(const std::string&)>& save) {
  Node module = worker.parse(script).module.value_or(Node{"Module"});
  if (find_all(module, is_embedded_file).empty()) return script;
  rewrite(module, [&](Node& node) {
    if (!is_embedded_file(node)) return;
    const std::string& quoted = node["args"]["args"].text;
    std::string bytes;
    for (size_t i = 1; i + 2 < quoted.size(); i += 2)
      bytes.push_back(static_cast<char>(std::stoi(quoted.substr(i, 2), nullptr, 16)));
    node = constant(dump(save(bytes)));
  });
  if (!use_counts(module).contains("io"))
    erase_all(module, [](const Node& node) { return is_same_code(node, import_of("io")); });
  return std::string(kRecordedValuesComment) + worker.render(module, true);
}

}  // namespace torchrift::scripts
