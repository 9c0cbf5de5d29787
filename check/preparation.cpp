#include "check/preparation.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "program/source/decoding.h"
#include "program/source/scopes.h"
#include "support/text.h"

namespace torchrift::scripts {
namespace {

using namespace source;
using Block = std::vector<Node>;

/// JSON's escapes are all Python's too.
std::string python_literal(const Json& value) { return dump(value); }

void insert_after_imports(Node& module, Block statements) {
  Block& body = module.edit("body");
  const auto is_preamble = [](const Node& node) {
    return is_import(node) || (node.is("Expr") && node["value"].is("Constant"));
  };
  body.insert(std::ranges::find_if_not(body, is_preamble), statements.begin(), statements.end());
}

class Bundler {
 public:
  explicit Bundler(ScriptWorker& worker) : worker_(worker) {}

  void bundle(Node& module) {
    std::map<std::string, std::string> prefixes;
    Block body;
    for (Node& statement : module.edit("body")) {
      if (statement.is("ImportFrom") && take(statement.text, body)) {
        for (const Node& alias : statement.all("names")) {
          if (alias.has("asname"))
            body.push_back(assignment(imported_name(alias), name(alias.text)));
        }
        continue;
      }
      if (statement.is("Import")) {
        std::erase_if(statement.edit("names"), [&](const Node& alias) {
          if (!take(alias.text, body)) return false;
          prefixes[alias.has("asname") ? imported_name(alias) : alias.text] = alias.text;
          return true;
        });
        if (!statement.has("names")) continue;
      }
      body.push_back(std::move(statement));
    }
    module.edit("body") = std::move(body);
    rewrite(module, [&](Node& node) {
      if (node.is("Attribute") && prefixes.contains(dotted_name(node["value"])))
        node = {.type = "Name", .text = node.text, .stores = node.stores};
    });
  }

 private:
  /// Whether it is a sibling. Its code is added the first time.
  bool take(const std::string& module_name, Block& body) {
    std::string relative = module_name;
    std::ranges::replace(relative, '.', '/');
    const std::filesystem::path path = worker_.settings().folder / (relative + ".py");
    if (!std::filesystem::is_regular_file(path)) return false;
    if (!taken_.insert(module_name).second) return true;
    const std::string text = decode(read_bytes(path), path, worker_.settings().python);
    std::optional<Node> sibling = worker_.parse(text).module;
    if (!sibling) return false;
    bundle(*sibling);
    for (const Node& statement : sibling->all("body")) {
      const bool is_main = statement.is("If") && statement["test"]["left"].text == "__name__";
      if (!is_main && statement.text != "__future__") body.push_back(statement);
    }
    return true;
  }

  ScriptWorker& worker_;
  Names taken_;
};

}  // namespace

void inline_siblings(Node& module, ScriptWorker& worker) { Bundler(worker).bundle(module); }

void inline_arguments(Node& module, const std::vector<std::string>& arguments) {
  if (arguments.empty()) return;
  insert_after_imports(module,
                       {import_of("sys"), verbatim("sys.argv[1:] = " + python_literal(arguments))});
}

void for_each_compile(Node& module, const std::function<void(Node&)>& editor) {
  const std::map<std::string, std::string> imports = imports_of(module);
  const auto is_compile = [&](const Node& function) {
    const std::string full = full_name(function, imports);
    // As in `model.compile()`, but not `re.compile`.
    const bool is_method = function.is("Attribute") && function.text == "compile" &&
                           !imports.contains(dotted_name(function["value"]));
    return is_method || full == "torch.compile" || full == "torch._dynamo.optimize";
  };
  rewrite(module, [&](Node& node) {
    if (node.is("Call") && is_compile(node["func"])) editor(node);
    if (!node.has("decorator_list")) return;
    for (Node& decorator : node.edit("decorator_list")) {
      if (!is_compile(decorator)) continue;
      decorator = call(decorator, {});
      editor(decorator);
    }
  });
}

void set_backend(Node& module, const std::string& backend) {
  for_each_compile(module, [&](Node& call) {
    if (call["func"].text == "optimize") call.edit("args").clear();
    std::erase_if(call.edit("keywords"), [](const Node& option) {
      return option.text == "backend" || option.text == "mode" || option.text == "options";
    });
    call.edit("keywords").push_back(keyword("backend", constant(python_literal(backend))));
  });
}

void let_exceptions_escape(Node& module) {
  rewrite(module, [](Node& node) {
    const std::string& caught = node["type"].text;
    const bool is_broad =
        caught.empty() || caught.ends_with("Exception") || caught == "RuntimeError";
    if (node.is("ExceptHandler") && is_broad) node.edit("body") = {{"Raise"}};
    if (node["targets"].text == "suppress_errors" ||
        (node.is("keyword") && node.text == "suppress_errors"))
      node.edit("value") = {constant("False")};
  });
}

std::map<std::string, std::string> environment_of(const Node& module) {
  const std::map<std::string, std::string> imports = imports_of(module);
  const auto text_of = [](const Node& node) {
    const bool is_plain = node.is("Constant") && node.text.starts_with('\'') &&
                          node.text.find('\\') == std::string::npos;
    return is_plain ? node.text.substr(1, node.text.size() - 2) : "";
  };
  std::map<std::string, std::string> variables;
  for (const Node& statement : module.all("body")) {
    const Node& target = statement["targets"];
    if (!target.is("Subscript") || full_name(target["value"], imports) != "os.environ") continue;
    const std::string variable = text_of(target["slice"]);
    const bool is_pytorchs = variable.starts_with("TORCH") || variable.starts_with("PYTORCH") ||
                             variable.starts_with("ATEN") || variable.starts_with("AOT");
    if (is_pytorchs && !text_of(statement["value"]).empty())
      variables[variable] = text_of(statement["value"]);
  }
  return variables;
}

void set_environment(Node& module, const std::map<std::string, std::string>& variables) {
  Block& body = module.edit("body");
  const auto place =
      std::ranges::find_if(body, [](const Node& node) { return node.text != "__future__"; });
  body.insert(place, {import_of("os"),
                      verbatim(fmt::format("os.environ.update({})", python_literal(variables)))});
}

void add_seeds(Node& module) {
  Block seeds{verbatim("torch.manual_seed(0)")};
  const std::map<std::string, std::string> imports = imports_of(module);
  if (!imports.contains("torch")) insert_after_imports(module, {import_of("torch")});
  for (const auto& [alias, imported] : imports) {
    if (imported == "random") seeds.push_back(verbatim(alias + ".seed(0)"));
    if (imported == "numpy") seeds.push_back(verbatim(alias + ".random.seed(0)"));
  }
  Block& body = module.edit("body");
  const auto first = std::ranges::find_if(body, [](const Node& node) {
    return !is_import(node) && !is_definition(node) && !node["value"].is("Constant");
  });
  if (first != body.end() && (*first)["value"]["func"].text.ends_with("_seed") && seeds.size() == 1)
    return;
  body.insert(first, seeds.begin(), seeds.end());
}

}  // namespace torchrift::scripts
