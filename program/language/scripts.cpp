#include "program/language/scripts.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/pattern.h"
#include "support/text.h"

namespace torchrift::language {
namespace {

using python::Compilation;
using python::Harness;
using python::Lines;

constexpr std::string_view kSelfCheck = R"py(
def shown(value):
    """As plain data, without what the language leaves open."""
    kind = type(value).__name__
    if hasattr(type(value), "tolist"):
        return shown(value.tolist())
    if isinstance(value, float):
        return f"{value + 0.0:.5g}"
    if isinstance(value, (set, frozenset)):
        return kind, sorted(map(repr, value))
    if isinstance(value, dict):
        return kind, shown([*value.items()])
    if isinstance(value, (int, str, bytes, complex, range, slice, type)):
        return repr(value)
    if hasattr(type(value), "__next__") and type(value).__module__ != __name__:
        return shown([*value])
    if isinstance(value, (list, tuple, collections.deque)):
        return kind, [shown(item) for item in value]
    return "code" if callable(value) else (kind, shown(sorted(getattr(value, "__dict__", {}))))

def outcome(call):
    try:
        return shown(call())
    except Exception as error:
        if any(limit in traceback.format_exc() for limit in $limits):
            print("skipped: PyTorch declares that it cannot do this")
            sys.exit(0)
        return type(error).__name__

eager = outcome(lambda: $eager)
compiled = outcome(lambda: $compiled)
assert compiled == eager, f"{eager=}, {compiled=}")py";

bool has_flag(const Program& program, Flags flag) {
  bool found = false;
  visit(program, [&](const Node& node, const Site&) { found |= node.rule->is(flag); });
  return found;
}

std::string result_of_call(const Program& program, size_t call) {
  return call == program.changes.size() ? "out" : fmt::format("out{}", call + 1);
}

/// Both sides must draw the same numbers, in these lines and in what they call.
Listing seeded(Listing lines, const std::string& called = "") {
  if (modules_in(text_of(lines) + called).contains("random"))
    lines.insert(lines.begin(), {"random.seed(0)"});
  return lines;
}

/// A file around a function that plays one side.
class Script {
 public:
  /// `last_line` ends that function. Without `names_all`, what it leaves out gets no name.
  Script(const Program& program, const Harness& harness, std::string last_line, bool names_all)
      : program_(program),
        harness_(harness),
        lister_(program),
        last_line_(std::move(last_line)),
        names_all_(names_all) {}

  [[nodiscard]] bool can_pass_function() const {
    return !harness_.is_module && !lister_.has(Origin::Cell);
  }

  /// Whether one call is all that a side does.
  [[nodiscard]] bool is_one_call() const {
    return can_pass_function() && !has_flag(program_, kAltersClasses) && calls().size() == 1 &&
           std::ranges::all_of(program_.variables, [&](const Variable& variable) {
             return variable.origin == Origin::Local || is_inlined(variable);
           });
  }

  [[nodiscard]] std::string arguments() const {
    Lines arguments;
    for (const Variable& variable : program_.variables) {
      if (variable.origin != Origin::Argument) continue;
      arguments.push_back(is_inlined(variable) ? lister_.expression(variable.first_value)
                                               : lister_.name(variable));
    }
    return join(arguments, ", ");
  }

  /// What both sides share.
  [[nodiscard]] Listing top() const {
    Listing file;
    for (const std::string& definition : lister_.definitions()) {
      if (!is_renewed(definition)) append(file, Lines{"", definition});
    }
    if (!lister_.has(Origin::Cell)) {
      file.emplace_back();
      append(file, lister_.function(harness_.is_module));
    }
    return file;
  }

  /// `choice` sets `fn`.
  [[nodiscard]] Listing definitions(const std::string& heading, const Lines& choice) const {
    Lines renewed = lister_.definitions();
    std::erase_if(renewed, [&](const std::string& definition) { return !is_renewed(definition); });
    Listing file = top();
    append(file, Lines{"", heading});
    if (const Lines names = global_names(renewed); !names.empty())
      append(file, Lines{"global " + join(names, ", ")}, 1);
    append(file, renewed, 1);
    if (lister_.has(Origin::Cell)) append(file, lister_.function(harness_.is_module), 1);
    if (harness_.is_module) append(file, Lines{"model = Model()"}, 1);
    Listing values;
    for (const Variable& variable : program_.variables) {
      if (variable.origin == Origin::Local || is_inlined(variable)) continue;
      values.push_back({lister_.name(variable) + " = " + lister_.expression(variable.first_value)});
    }
    append(file, seeded(values), 1);
    append(file, choice, 1);
    append(file, calls(), 1);
    append(file, Lines{last_line_}, 1);
    return file;
  }

 private:
  /// Whether each side defines it anew.
  [[nodiscard]] bool is_renewed(const std::string& definition) const {
    const bool is_an_import = definition.starts_with("import ") || definition.starts_with("from ");
    return !is_an_import && has_flag(program_, kAltersClasses);
  }

  [[nodiscard]] bool is_named(const std::string& name) const {
    return names_all_ || Pattern(R"x((?<![\w.']))x" + name + R"(\b)").occurs_in(last_line_);
  }

  /// An argument that only one call needs, and that nothing else mentions.
  [[nodiscard]] bool is_inlined(const Variable& variable) const {
    bool is_shared = false;
    visit(program_, [&](const Node& node, const Site& site) {
      is_shared |= (site.scope & kBetweenCalls) != 0 && node.rule->is(kVariable) &&
                   (node.rule == variable.rule || site.owner == &variable);
    });
    const bool is_reusable = program_.changes.empty() || variable.rule->type == Type::Tensor;
    return variable.origin == Origin::Argument && is_reusable && !is_shared &&
           !is_named(lister_.name(variable));
  }

  [[nodiscard]] Lines global_names(const Lines& definitions) const {
    static const Pattern kDefined(R"((?:^|\n)(?:(?:class|def) (\w+)|(\w+) = ))");
    Lines names;
    for (const Variable& variable : program_.variables) {
      if (variable.origin == Origin::Global) names.push_back(lister_.name(variable));
    }
    for (const Pattern::Groups& found : kDefined.search_all(join(definitions, "\n")))
      names.push_back(found[1] + found[2]);
    return names;
  }

  [[nodiscard]] Listing calls() const {
    Listing lines;
    for (size_t call = 0; call <= program_.changes.size(); ++call) {
      if (call > 0) append(lines, lister_.statements(program_.changes[call - 1]));
      const std::string result = result_of_call(program_, call);
      lines.push_back(
          {fmt::format("{}fn({})", is_named(result) ? result + " = " : "", arguments())});
    }
    return seeded(lines, text_of(lister_.function(false)));
  }

  const Program& program_;
  const Harness& harness_;
  Lister lister_;
  std::string last_line_;
  bool names_all_;
};

/// The variables come first, since looking at an iterator in a result may use it up.
std::string all_watched(const Program& program) {
  const Lister lister(program);
  Lines items;
  const auto watch = [&](const std::string& name) {
    items.push_back(fmt::format(R"("{0}": {0})", name));
  };
  for (const Variable& variable : program.variables) {
    if (variable.origin == Origin::Local) continue;
    watch(lister.name(variable) + (variable.rule->type == Type::Random ? ".random()" : ""));
  }
  for (size_t call = 0; call <= program.changes.size(); ++call)
    watch(result_of_call(program, call));
  return fmt::format("{{{}}}", join(items, ", "));
}

std::string compiled_callee(const Harness& harness, const Compilation& compilation) {
  return compilation.expression.empty() ? harness.callee : compilation.expression;
}

/// The definition of `run`, and its call for each side.
struct Runner {
  std::string source;
  std::string eager = "run(compiled=False)";
  std::string compiled = "run(compiled=True)";
};

Runner runner_for(const Script& script, const Harness& harness, const Compilation& compilation) {
  const std::string compiled = compiled_callee(harness, compilation);
  if (script.can_pass_function() && compilation.lines.empty())
    return {text_of(script.definitions("def run(fn):", {})), "run(f)", "run(" + compiled + ")"};
  Lines choice;
  if (!compilation.lines.empty())
    choice.push_back(trim("if compiled:\n" + python::indented(compilation.lines)));
  choice.push_back(fmt::format("fn = {} if compiled else {}", compiled, harness.callee));
  return {text_of(script.definitions("def run(compiled):", choice))};
}

/// Without `run`, where each side is one call and `value` takes its result once.
std::optional<Runner> direct_calls(const Script& script, const Harness& harness,
                                   const Compilation& compilation, const std::string& value) {
  static const Pattern kAroundResult(R"(((?:\w+\()*)out\b((?:(?!\bout\b).)*))");
  const auto around = kAroundResult.match(value.empty() ? "out" : value);
  if (!around || !compilation.lines.empty() || !script.is_one_call()) return std::nullopt;
  const auto call = [&](const std::string& callee) {
    return fmt::format("{}{}({}){}", (*around)[1], callee, script.arguments(), (*around)[2]);
  };
  return Runner{text_of(script.top()), call(harness.callee),
                call(compiled_callee(harness, compilation))};
}

std::string with_imports(const std::string& source, const Compilation& compilation,
                         std::set<std::string> imports) {
  imports.merge(modules_in(source));
  imports.insert(compilation.imports.begin(), compilation.imports.end());
  return python::import_lines(imports) + source + "\n";
}

}  // namespace

Harness harness_of(const Program& program, bool needs_module) {
  const bool is_module =
      needs_module || std::ranges::count(program.variables, Origin::Module, &Variable::origin) > 0;
  Harness harness{
      .callee = is_module ? "model" : "f", .is_module = is_module, .options = program.options};
  for (const Variable& variable : program.variables) {
    if (variable.origin != Origin::Argument) continue;
    harness.arguments.push_back({.name = std::string(variable.rule->name),
                                 .is_tensor = variable.rule->type == Type::Tensor});
  }
  return harness;
}

Listing worker_module(const Program& program, const Harness& harness,
                      const Compilation& compilation) {
  Lines choice = compilation.lines;
  for (const std::string& module : compilation.imports)
    choice.insert(choice.begin(), "import " + module);
  choice.push_back("fn = " + compiled_callee(harness, compilation));
  const Listing source =
      Script(program, harness, fmt::format("observe(0, output={})", all_watched(program)), true)
          .definitions("def main(observe):", choice);
  Listing file;
  append(file, Lines{trim(python::import_lines(modules_in(text_of(source))))});
  append(file, source);
  return file;
}

std::string reproducer(const Program& program, const Harness& harness,
                       const Compilation& compilation, const python::Check& check) {
  const std::string value = python::checked_value(check);
  const Script script(program, harness, value.empty() ? "" : "return " + value,
                      !compilation.lines.empty());
  const std::optional<Runner> direct = direct_calls(script, harness, compilation, value);
  const Runner runner = direct.value_or(runner_for(script, harness, compilation));
  const Lines comparison = python::comparison(runner.eager, {}, runner.compiled, check);
  return with_imports(
      runner.source + (value.empty() && !direct ? "" : "\n") + join(comparison, "\n"), compilation,
      python::imports_for(check));
}

std::string self_checking_script(const Program& program, const Harness& harness,
                                 const Compilation& compilation,
                                 const std::vector<std::string>& limits) {
  const Runner runner = runner_for(Script(program, harness, "return " + all_watched(program), true),
                                   harness, compilation);
  const std::string check = python::fill(kSelfCheck, {{"eager", runner.eager},
                                                      {"compiled", runner.compiled},
                                                      {"limits", fmt::format("{}", limits)}});
  return with_imports(runner.source + "\n" + check, compilation, {"traceback"});
}

std::string needs_of(const Program& program) {
  Lines needs;
  for (const auto& [flag, version] : {std::pair{kSince310, "Python 3.10"},
                                      {kSince311, "Python 3.11"},
                                      {kSince312, "Python 3.12"}}) {
    if (has_flag(program, flag)) needs = {version};
  }
  // Or else a `try` would hide that an older PyTorch lacks a name, and Dynamo be blamed for it.
  static const Pattern kOfPyTorch(R"(\btorch(?:\.\w+)+)");
  std::set<std::string> names;
  visit(program, [&](const Node& node, const Site&) {
    if (node.rule->text.find("numpy.") != std::string_view::npos) names.emplace("numpy");
    if (node.rule->is(kPlain | kBreaksGraph)) return;
    std::string source = node.spelling().definitions;
    for (const Spelling::Piece& piece : node.spelling().pieces) source += " " + piece.text;
    for (const Pattern::Groups& found : kOfPyTorch.search_all(source)) names.insert(found[0]);
  });
  needs.insert(needs.end(), names.begin(), names.end());
  return join(needs, " and ");
}

}  // namespace torchrift::language
