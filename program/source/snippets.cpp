#include "program/source/snippets.h"

#include <fmt/format.h>

#include <algorithm>

#include "program/source/session.h"
#include "support/pattern.h"
#include "support/text.h"

namespace torchrift::source {
namespace {

using Kind = Snippet::Kind;

bool is_builtin(const std::string& name) {
  static const Pattern kBuiltin(
      R"(__\w+__|[A-Z]\w*(Error|Warning)|(Base)?Exception(Group)?|Stop(Async)?Iteration|Warning|)"
      "GeneratorExit|KeyboardInterrupt|SystemExit|Ellipsis|NotImplemented|abs|aiter|all|anext|any|"
      "ascii|bin|bool|breakpoint|bytearray|bytes|callable|chr|classmethod|compile|complex|delattr|"
      "dict|dir|display|divmod|enumerate|eval|exec|exit|filter|float|format|frozenset|getattr|"
      "globals|hasattr|hash|help|hex|id|input|int|isinstance|issubclass|iter|len|list|locals|map|"
      "max|memoryview|min|next|object|oct|open|ord|pow|print|property|quit|range|repr|reversed|"
      "round|set|setattr|slice|sorted|staticmethod|str|sum|super|tuple|type|vars|zip");
  return kBuiltin.match(name).has_value();
}

bool any_line(const Lines& lines, const Pattern& pattern) {
  return std::ranges::any_of(lines, [&](auto& line) { return pattern.occurs_in(line); });
}

std::string file_name_of(const CodeBlock& block) {
  static const Pattern kName(
      R"((?<![\w./-])[\w./-]*\w\.(?:py|json|ya?ml|toml|txt|csv|cfg|ini)(?![\w(]|\.\w))");
  static const Pattern kComment(R"(^\W*(?:(?i:file(?:name)?): *)?[\w./-]+\W*(?:\(.*\))?$)");
  const auto first = std::ranges::find_if(block.lines, [](auto& at) { return !trim(at).empty(); });
  const bool is_named = first != block.lines.end() && !is_code(*first) && first->size() < 200 &&
                        kComment.occurs_in(*first);
  for (const std::string& text : {shorten(block.info, 200), is_named ? *first : "", block.lead}) {
    if (const auto names = kName.search_all(text); !names.empty()) return names.back()[0];
  }
  return "";
}

/// The index of the line from which the rest is what the code printed.
size_t end_of_code(const Lines& lines) {
  static const Pattern kOutput(
      R"(^(Traceback \(most|File "|[\w.]*(Error|Exception|Warning)(:|$)|-{10,}\s*$|)"
      R"((?i:outputs?|results?|errors?|prints):\s*$))");
  static const Pattern kTensor(R"(^(\w[\w ]{0,30}: *)?\(?tensor\()");
  static const Pattern kNamesTensor(R"(^from .* import .*(\btensor\b|\*)|^def tensor\b)");
  const bool knows_tensor = any_line(lines, kNamesTensor);
  StatementTracker tracker;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (tracker.is_between_statements() &&
        (kOutput.occurs_in(lines[i]) || (!knows_tensor && kTensor.occurs_in(lines[i]))))
      return i;
    tracker.pass(lines[i]);
  }
  return lines.size();
}

}  // namespace

std::string Snippet::place() const {
  if (block.lines.size() == 1) return fmt::format("line {}", block.first);
  return fmt::format("lines {}-{}", block.first, block.first + block.lines.size() - 1);
}

void analyze(Snippet& snippet, const Parser& parse) {
  static const Pattern kSubject(
      R"(^[^#]*?(\b(compile|export|jit|symbolic_trace|make_fx|optimize|aot_\w+|aoti_\w+|)"
      R"(infer_discrete|MCMC)\b(?!\.(config|reset))|ELBO))");
  static const Pattern kImport(R"(^\s*(import|from) )");
  snippet.has_subject = std::ranges::any_of(snippet.code, [](const std::string& line) {
    return !kImport.occurs_in(line) && kSubject.occurs_in(line);
  });
  snippet.parsed = parse_with_any_tabs(snippet.code, parse);
  snippet.kind = snippet.parsed.module ? Kind::Python : Kind::Broken;
  if (!snippet.parsed.module) return;
  const Node& module = *snippet.parsed.module;
  const auto imports = imports_of(module);
  for (const auto& [name, count] : bindings_of(module)) {
    snippet.bound.insert(name);
    if (!imports.contains(name)) snippet.defined.insert(name);
  }
  for (const Node* statement : find_all(module, is_import)) {
    const bool is_relative = statement->is("ImportFrom") && (*statement)["level"].text != "0";
    if (statement->is("ImportFrom")) snippet.modules.insert(is_relative ? "." : statement->text);
    for (const Node& alias : statement->all("names")) {
      if (statement->is("Import")) snippet.modules.insert(alias.text);
      if (statement->is("ImportFrom") && !is_relative)
        snippet.modules.insert(statement->text + "." + alias.text);
    }
  }
  snippet.free = unbound_names(module);
  // As in `model = torch.compile(model)`, where the name is read before it is bound.
  Names so_far;
  for (const Node& statement : module.all("body")) {
    const bool is_simple = statement.is_any({"Assign", "AugAssign", "Expr"});
    const Names inner = is_simple ? unbound_names(statement["value"]) : Names{};
    visit(is_definition(statement) ? Node{} : statement, [&](const Node& node) {
      if (!node.is("Name") || so_far.contains(node.text)) return;
      if (inner.contains(node.text) || snippet.free.contains(node.text))
        snippet.needed_at_once.insert(node.text);
    });
    visit(statement, [&](const Node& node) {
      if ((node.is("Name") && node.stores) || is_definition(node)) so_far.insert(node.text);
      if (node.is("alias")) so_far.insert(imported_name(node));
      if (node.is("identifier")) so_far.insert(node.text);
    });
  }
  snippet.free.insert(snippet.needed_at_once.begin(), snippet.needed_at_once.end());
  std::erase_if(snippet.free, is_builtin);
  std::erase_if(snippet.needed_at_once, is_builtin);
}

Snippet examine(CodeBlock block, const std::string& label, const Parser& parse) {
  static const Pattern kPython(R"(^[{.]*(?i:i?py(?!tb)))");
  static const Pattern kShell(R"(^(?i:(ba|z)?sh|shell|console))");
  static const Pattern kCommand(
      R"(^\s*(\$ |export \w+=|(\w+=\S* +)*(python[\d.]*|pytest|torchrun) +[\w./-]|cat .*<<))");
  static const Pattern kImport(R"(^\s*(import [\w.]+\s*($|[,;#]|as )|from [\w.]+ import ))");
  static const Pattern kDefinition(R"(^\s*(def \w+\(|class \w+[(:]))");
  static const Pattern kGenerated(R"(^(async_compile = |# AOT ID|class (GraphModule|<lambda>)\())");
  Snippet snippet{.file = file_name_of(block)};
  snippet.block = std::move(block);
  const std::string& info = snippet.block.info;
  Lines lines = tidied(snippet.block.lines);
  const auto first = std::ranges::find_if(lines, is_code);
  if (first == lines.end() || any_line(lines, kGenerated)) return snippet;
  if (kCommand.occurs_in(shorten(*first, 1000))) {
    const bool shows_code = any_line(lines, kImport) && kPython.occurs_in(info);
    snippet.kind = Kind::Shell;
    if (!shows_code) return snippet;
  }

  const size_t end = first->starts_with("%%") ? lines.size() : end_of_code(lines);
  if (end < lines.size()) snippet.output_line = snippet.block.first + end;
  lines.resize(end);
  // A label is often wrong, so an import or a definition counts for more.
  const bool is_labelled = kPython.occurs_in(info);
  const bool looks_like_code = any_line(lines, kImport) || any_line(lines, kDefinition);
  snippet.kind = kShell.occurs_in(info) ? Kind::Shell : Kind::Other;
  if (std::ranges::none_of(lines, is_code) || (!is_labelled && !info.empty() && !looks_like_code))
    return snippet;

  const Kind otherwise = snippet.kind;
  snippet.block.lines.resize(end);
  snippet.code = Session(label).translate(lines);
  analyze(snippet, parse);
  if (snippet.kind == Kind::Broken) {
    // A traceback quotes imports too, but indented.
    const bool starts_script = std::ranges::any_of(lines, [](const std::string& line) {
      return indentation_of(line).empty() && kImport.occurs_in(line);
    });
    if (!is_labelled && (!starts_script || otherwise == Kind::Shell)) snippet.kind = otherwise;
    snippet.is_doubtful = !looks_like_code && !snippet.has_subject;
    return snippet;
  }
  const Node& module = *snippet.parsed.module;
  const bool acts = contains(module, {"Call", "FunctionDef", "ClassDef", "Import", "ImportFrom"});
  const bool sets = std::ranges::any_of(module.all("body"), [&](const Node& statement) {
    return statement.is("Assign") && (is_labelled || !statement["targets"].is("Name"));
  });
  const bool has_magics = snippet.code != lines;
  snippet.is_doubtful = !acts && !sets && !has_magics && !contains(module, {"Assert", "AugAssign"});
  return snippet;
}

}  // namespace torchrift::source
