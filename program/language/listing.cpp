#include "program/language/listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "support/pattern.h"
#include "support/text.h"

namespace torchrift::language {
namespace {

constexpr size_t kIndent = 4;

/// A decorator's `@` and the operator follow no letter.
std::string numbered(std::string_view text, const std::string& suffix) {
  static const Pattern kMark(R"((\w)@)");
  return text.find('@') == std::string_view::npos ? std::string(text)
                                                  : kMark.replace_all(text, "${1}" + suffix);
}

size_t mentions_of(const Rule* variable, const Node& node) {
  size_t count = node.rule == variable ? 1 : 0;
  for (const Node& child : node.children) count += mentions_of(variable, child);
  return count;
}

/// Leaves out what the functions within assign to, since those declare it themselves.
void add_assigned(const Node& node, std::set<const Rule*>& assigned) {
  for (size_t i = 0; i < node.children.size(); ++i) {
    const Hole hole = Site{}.of_child(node, i).hole;
    if (hole.use == Hole::Use::Assigned) assigned.insert(node.children[i].rule);
    if ((hole.opens & kInFunction) == 0) add_assigned(node.children[i], assigned);
  }
}

bool is_in_an_inner_function(const Rule* variable, const Node& body) {
  bool found = false;
  visit(body, {}, [&](const Node& node, const Site& site) {
    found |= node.rule == variable && (site.scope & kInFunction) != 0;
  });
  return found;
}

std::string spelled(const Variable& variable, bool is_inside) {
  const std::string name(variable.rule->name);
  if (variable.origin == Origin::Module) return (is_inside ? "self." : "model.") + name;
  return variable.origin == Origin::Class ? "Config." + name : name;
}

}  // namespace

class Lister::Writer {
 public:
  Writer(const Lister& lister, bool is_inside) : lister_(lister), is_inside_(is_inside) {}

  Listing take() { return std::move(lines_); }

  void begin_line(size_t margin, const std::string& text = "") {
    lines_.push_back({std::string(margin, ' ') + text, is_inside_ ? statement_ : nullptr});
  }

  void write(const std::string& text) { lines_.back().text += text; }

  void write_value(const Node& node, bool is_enclosed = true, bool has_attribute = false) {
    if (node.rule->is(kVariable)) {
      write(spelled(*program().variable(node.rule), is_inside_));
      return;
    }
    const std::string& start = node.spelling().pieces[0].text;
    const bool is_numeral = !start.empty() && std::isdigit(start[0]) != 0;
    const bool is_bracketed =
        !is_enclosed && (!node.spelling().is_atom || (has_attribute && is_numeral));
    if (is_bracketed) write("(");
    write_pieces(node, 0);
    if (is_bracketed) write(")");
  }

  void write_statement(const Node& node, size_t margin) {
    const Node* outer = std::exchange(statement_, &node);
    begin_line(margin);
    write_pieces(node, margin);
    statement_ = outer;
  }

  /// `is_nested` for a function within the program's own.
  void write_declarations(const Node& block, size_t margin, bool is_nested) {
    std::set<const Rule*> assigned;
    add_assigned(block, assigned);
    std::map<std::string, python::Lines> names;
    for (const Variable& variable : program().variables) {
      if (!assigned.contains(variable.rule) || variable.origin > Origin::Cell) continue;
      if (variable.origin == Origin::Global) {
        names["global"].emplace_back(variable.rule->name);
      } else if (is_nested || variable.origin == Origin::Cell) {
        names["nonlocal"].emplace_back(variable.rule->name);
      }
    }
    for (const auto& [keyword, own] : names) begin_line(margin, keyword + " " + join(own, ", "));
  }

 private:
  [[nodiscard]] const Program& program() const { return lister_.program_; }

  /// In place of the line that the template has begun for it.
  void write_block(const Node& block, const Hole& hole) {
    const size_t margin = lines_.back().text.size();
    lines_.pop_back();
    if ((hole.opens & kInFunction) != 0) write_declarations(block, margin, true);
    for (const Node& statement : block.children) write_statement(statement, margin);
    was_empty_ = block.children.empty() && lines_.back().text.ends_with(':') ? margin : 0;
  }

  void write_text(const std::string& text, size_t margin) {
    size_t end = text.find('\n');
    write(text.substr(0, end));
    while (end != std::string::npos) {
      const size_t start = end + 1;
      end = text.find('\n', start);
      const std::string line = text.substr(start, end - start);
      end_empty_block(margin + std::min(line.find_first_not_of(' '), line.size()));
      begin_line(margin, line);
    }
  }

  void end_empty_block(size_t next_margin) {
    if (const size_t margin = std::exchange(was_empty_, 0); margin > next_margin)
      begin_line(margin, "pass");
  }

  void write_pieces(const Node& node, size_t margin) {
    const Spelling& spelling = node.spelling();
    const auto suffix = lister_.suffixes_.find(spelling.definitions);
    for (size_t i = 0; i < spelling.pieces.size(); ++i) {
      const Spelling::Piece& piece = spelling.pieces[i];
      write_text(
          suffix == lister_.suffixes_.end() ? piece.text : numbered(piece.text, suffix->second),
          margin);
      if (!piece.hole) continue;
      const Node& child = node.children.at(*piece.hole);
      if (child.type() == Type::Block) {
        write_block(child, spelling.holes[*piece.hole]);
      } else {
        write_value(child, piece.is_enclosed, spelling.pieces[i + 1].text.starts_with('.'));
      }
    }
    end_empty_block(0);
  }

  const Lister& lister_;
  bool is_inside_;
  Listing lines_;
  const Node* statement_ = nullptr;
  /// The margin of a block that has just ended without a line; else 0.
  size_t was_empty_ = 0;
};

void append(Listing& listing, const Listing& more, int indents) {
  for (const Line& line : more) {
    const size_t margin = line.text.empty() ? 0 : kIndent * indents;
    listing.push_back({std::string(margin, ' ') + line.text, line.statement});
  }
}

void append(Listing& listing, const python::Lines& more, int indents) {
  for (const std::string& text : more) {
    if (text.empty()) listing.emplace_back();
    for (std::string& line : split_lines(text))
      append(listing, Listing{{std::move(line)}}, indents);
  }
}

std::string text_of(const Listing& listing) {
  std::string text;
  for (const Line& line : listing) text += line.text + "\n";
  return text;
}

Lister::Lister(const Program& program) : program_(program) {
  visit(program, [this](const Node& node, const Site&) { define(node); });
  if (has(Origin::Class)) definitions_.emplace_back("class Config:\n    pass");
}

void Lister::define(const Node& node) {
  static const Pattern kNumbered(R"((\w+)@)");
  const std::string& source = node.spelling().definitions;
  if (source.empty() || suffixes_.contains(source)) return;
  std::string suffix;
  if (const auto name = kNumbered.search(source)) {
    const auto others = std::ranges::count_if(suffixes_, [&](const auto& known) {
      return known.first.find((*name)[0]) != std::string::npos;
    });
    if (others > 0) suffix = std::to_string(others + 1);
  }
  suffixes_[source] = suffix;
  // Rules share some, which a blank line sets apart.
  const std::string text = numbered(source, suffix);
  for (size_t start = 0, end = 0; end != std::string::npos; start = end + 2) {
    end = text.find("\n\n", start);
    const std::string definition = trim(text.substr(start, end - start));
    if (!definition.empty() && std::ranges::count(definitions_, definition) == 0)
      definitions_.push_back(definition);
  }
}

bool Lister::has(Origin origin) const {
  return std::ranges::count(program_.variables, origin, &Variable::origin) > 0;
}

Listing Lister::function(bool is_module) const {
  const std::vector<Node>& body = program_.body.children;
  // The only statement that mentions a local variable, if all that it does is to keep a result.
  const auto keeper_of = [&](const Variable& variable) {
    const auto keeps = [&](const Node& statement) {
      return statement.rule->name == "keep" && statement.children[0].rule == variable.rule;
    };
    const bool is_lone =
        variable.origin == Origin::Local && mentions_of(variable.rule, program_.body) == 1;
    return is_lone ? std::ranges::find_if(body, keeps) : body.end();
  };
  const auto last_kept = std::ranges::find_if(program_.variables, [&](const Variable& variable) {
    return variable.is_returned && body.end() - keeper_of(variable) == 1;
  });
  const bool returns_last =
      last_kept != program_.variables.end() &&
      std::ranges::count(program_.variables, true, &Variable::is_returned) == 1;

  python::Lines parameters(is_module ? 1 : 0, "self");
  Writer writer(*this, true);
  writer.write_declarations(program_.body, 0, false);
  for (const Variable& variable : program_.variables) {
    if (variable.origin == Origin::Argument) parameters.push_back(spelled(variable, true));
    const bool is_never_read = variable.rule->type == Type::Other && !variable.is_returned &&
                               !is_in_an_inner_function(variable.rule, program_.body);
    if (variable.origin != Origin::Local || keeper_of(variable) != body.end() || is_never_read)
      continue;
    writer.begin_line(0, spelled(variable, true) + " = ");
    writer.write_value(variable.first_value);
  }
  for (size_t i = 0; i + (returns_last ? 1 : 0) < body.size(); ++i)
    writer.write_statement(body[i], 0);
  // Dynamo skips a frame that computes no tensor.
  writer.begin_line(0, "return x + 1");
  for (const Variable& variable : program_.variables) {
    if (!variable.is_returned) continue;
    writer.write(", ");
    writer.write_value(returns_last ? body.back().children[1] : Node{.rule = variable.rule});
  }
  Listing lines = writer.take();
  if (returns_last) lines.back().statement = &body.back();

  Listing listing;
  if (is_module) listing.push_back({"class Model(torch.nn.Module):"});
  append(listing,
         python::Lines{
             fmt::format("def {}({}):", is_module ? "forward" : "f", join(parameters, ", "))},
         is_module ? 1 : 0);
  append(listing, lines, is_module ? 2 : 1);
  return listing;
}

std::string Lister::expression(const Node& node) const {
  Writer writer(*this, false);
  writer.begin_line(0);
  writer.write_value(node);
  return writer.take()[0].text;
}

Listing Lister::statements(const Node& block) const {
  Writer writer(*this, false);
  for (const Node& statement : block.children) writer.write_statement(statement, 0);
  return writer.take();
}

std::string Lister::name(const Variable& variable) const { return spelled(variable, false); }

std::set<std::string> modules_in(std::string_view source) {
  static const Pattern kModule(
      R"((?<![\w.])(abc|bisect|cmath|collections|contextlib|contextvars|copy|dataclasses|enum|)"
      R"(functools|heapq|inspect|itertools|math|numpy|operator|random|re|sys|types|typing|)"
      R"(weakref)\.)");
  std::set<std::string> modules;
  for (const Pattern::Groups& found : kModule.search_all(source)) modules.insert(found[1]);
  return modules;
}

}  // namespace torchrift::language
