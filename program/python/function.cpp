#include "program/python/function.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "program/fitting.h"
#include "program/layout.h"
#include "program/operator.h"
#include "program/python/expressions.h"
#include "program/python/names.h"
#include "program/python/state.h"
#include "support/text.h"

namespace torchrift::python {
namespace {

constexpr size_t kLongestInlined = 44;
/// Functions that no program calls.
constexpr std::array<const char*, kMostGraphEdits> kMarkers{
    "torch.special.expit", "torch.special.psi", "torch.special.gammaln", "torch.special.sinc"};

std::vector<ValueId> layer_operands(const Statement& statement) {
  Statement call;
  for (const LayerArgument& argument : layer_arguments(statement)) {
    if (argument.slot.empty()) call.arguments.push_back(*argument.value);
  }
  return operands_of(call);
}

/// Writes one function's body. A short definition with one use is inlined there, when that keeps
/// the order of evaluation: it waits on a stack until what follows takes it or writes it out.
class BodyWriter {
 public:
  BodyWriter(const Program& program, RegionWords& words, Scope scope, size_t locals = 0)
      : program_(program), words_(words), scope_(std::move(scope)), locals_(locals) {}

  void write_function(size_t region) {
    for (const Input& input : program_.inputs) {
      if (!input.is_state() || !reaches(program_, region, input)) continue;
      scope_[input.id] = {read_state(program_, region, input)};
      if (dress_named(input.access).place == "$NAME" && assigns_in(region, input.id))
        lines_.push_back("global " + scope_[input.id].text);
    }
    const std::vector<ValueId> outputs = outputs_of(program_, region);
    count_uses(region);
    for (const ValueId output : outputs) ++uses_[output];
    write_pieces(region);
    take(outputs);
    write_waiting();
    const std::string value = outputs.empty() ? "None" : join(texts_of(outputs), ", ");
    if (lines_.empty() && outputs.empty()) lines_.emplace_back("pass");
    words_[region].merge(Words{{"body", join(lines_, "\n")},
                               {"value", value},
                               {"packed", outputs.size() > 1 ? "(" + value + ")" : value}});
  }

 private:
  [[nodiscard]] bool assigns_in(size_t region, ValueId id) const {
    return std::ranges::any_of(statements_in(program_, region), [&](const Statement* statement) {
      return assigns(*statement) && statement->destination() == id;
    });
  }

  [[nodiscard]] bool is_written_in(size_t region, ValueId id) const {
    return std::ranges::any_of(statements_in(program_, region), [&](const Statement* statement) {
      return statement->writes() && statement->destination() == id;
    });
  }

  void count_uses(size_t region) {
    for (const Piece& piece : pieces_of(program_, region)) {
      const Dress& dress = dress_of(program_, piece.region);
      if (piece.statement != nullptr) {
        for (const ValueId operand : operands_of(*piece.statement)) ++uses_[operand];
      } else if (dress.is_callable()) {
        for (const ValueId operand : free_values(program_, piece.region)) ++uses_[operand];
      } else {
        count_uses(piece.region);
      }
    }
  }

  void write_pieces(size_t region) {
    for (const Piece& piece : pieces_of(program_, region)) {
      if (piece.statement != nullptr) {
        write(*piece.statement);
        continue;
      }
      words_[piece.region] = region_words(program_, piece.region);
      const Slot slot = dress_of(program_, piece.region).slot;
      if (slot == Slot::Block) {
        write_block(piece.region);
      } else if (slot == Slot::Layer) {
        write_layer(piece.region);
      } else if (slot == Slot::Statement) {
        write_dressed_statement(piece.region);
      } else {
        write_call(piece.region);
      }
    }
  }

  /// A check gives the number that it was passed, which Python's does not return.
  void write_check(const Statement& statement) {
    write_waiting();
    lines_.push_back(expression(statement, scope_).text);
    const Argument& checked = statement.arguments.at(0);
    const auto* id = checked.as<ValueId>();
    if (id != nullptr && program_.find_definition(*id) != nullptr) {
      scope_[statement.result] = scope_.at(*id);
    } else {
      define(statement.result, {literal(checked, scope_)}, true);
    }
  }

  void write(const Statement& statement) {
    if (statement.op->name.starts_with("check_")) {
      write_check(statement);
      return;
    }
    take(operands_of(statement));
    if (!statement.writes()) {
      define(statement.result, expression(statement, scope_), has_effects(statement));
      return;
    }
    write_waiting();
    if (!assigns(statement)) {
      lines_.push_back(expression(statement, scope_).text);
      return;
    }
    const Input& state = *program_.find_input(statement.destination());
    const Dress& access = dress_named(state.access);
    const Words words = state_words(program_, statement.region, state, false);
    Scope scope = scope_;
    scope[state.id] = {fill(access.place, words)};
    lines_.push_back(!access.bump.empty() && statement.arguments.size() == 1
                         ? fill(access.bump, words)
                         : expression(statement, scope).text);
  }

  void define(ValueId value, Expression definition, bool keeps_its_place) {
    waiting_.push_back(value);
    const bool is_long = definition.text.size() > kLongestInlined;
    scope_[value] = std::move(definition);
    if (uses_[value] != 1 || is_long || keeps_its_place) write_waiting();
  }

  void write_block(size_t region) {
    write_waiting();
    Lines outer = std::exchange(lines_, {});
    write_pieces(region);
    write_waiting();
    words_[region]["body"] = join(lines_, "\n");
    lines_ = std::move(outer);
    lines_.push_back(fill(dress_of(program_, region).code, words_[region]));
  }

  void write_dressed_statement(size_t region) {
    const Statement& statement = *statements_in(program_, region)[0];
    size_t earlier_edits = 0;
    for (size_t other = 0; other < region; ++other)
      earlier_edits += dress_of(program_, other).edit.empty() ? 0 : 1;
    write_waiting();
    words_[region].merge(Words{{"op", statement.op->name},
                               {"operand", literal(statement.arguments[0], scope_)},
                               {"derivative", statement.op->derivative},
                               {"layer", statement.op->layer.type},
                               {"marker", kMarkers.at(earlier_edits % kMarkers.size())}});
    write_use(region, dress_of(program_, region).code);
  }

  void write_layer(size_t region) {
    const Statement& statement = *statements_in(program_, region)[0];
    take(layer_operands(statement));
    Lines arguments;
    for (const LayerArgument& argument : layer_arguments(statement)) {
      if (argument.slot.empty()) arguments.push_back(literal(*argument.value, scope_));
    }
    words_[region]["args"] = join(arguments, ", ");
    std::string code = member_call(region);
    if (statement.element) code += fmt::format("[{}]", *statement.element);
    write_use(region, code);
  }

  [[nodiscard]] Words signature_words(size_t region, const std::vector<ValueId>& passed,
                                      const Scope& inner) const {
    Words words;
    for (const ValueId value : passed) {
      const std::string& name = inner.at(value).text;
      const std::string& argument = scope_.at(value).text;
      const bool is_written = is_written_in(region, value);
      const auto add = [&](const char* word, const std::string& item, bool belongs = true) {
        std::string& list = words[word];
        if (belongs) list += (list.empty() ? "" : ", ") + item;
      };
      add("params", name);
      add("args", argument);
      add("keywords", fmt::format("{}={}", name, argument));
      add("typed", name + ": torch.Tensor");
      add("written", literal(name), is_written);
      add("targets", name, is_written);
      add("target_args", argument, is_written);
      add("typed_sources", name + ": torch.Tensor", !is_written);
      add("source_args", argument, !is_written);
    }
    words.merge(Words{{"params", ""}, {"args", ""}, {"keywords", ""}});
    return words;
  }

  void write_call(size_t region) {
    const Dress& dress = dress_of(program_, region);
    if (dress.binding == Binding::Closure) {
      write_waiting();
      BodyWriter(program_, words_, scope_, locals_).write_function(region);
    } else {
      const std::vector<ValueId> passed = free_values(program_, region);
      take(passed);
      Scope inner;
      for (const ValueId value : passed) inner.emplace(value, parameter_name(inner.size()));
      words_[region].merge(signature_words(region, passed, inner));
      BodyWriter(program_, words_, inner).write_function(region);
    }
    write_use(region, dress.slot == Slot::Module ? member_call(region) : std::string(dress.code));
  }

  std::string member_call(size_t region) {
    words_[region]["member"] = member_path(program_, program_.regions[region].parent, region, true);
    const Dress* wrapper = wrapper_of(program_, region);
    return std::string(wrapper == nullptr || wrapper->code.empty() ? "$assign$member($args)"
                                                                   : wrapper->code);
  }

  /// Writes the code that runs a region, and defines the region's outputs.
  void write_use(size_t region, std::string_view code) {
    const std::vector<ValueId> outputs = outputs_of(program_, region);
    Words& words = words_[region];
    const bool is_expression =
        code.starts_with("$assign") && dress_of(program_, region).edit.empty();
    if (outputs.size() == 1 && is_expression) {
      words["assign"] = "";
      define(outputs[0], {fill(code, words)},
             std::ranges::any_of(statements_in(program_, region), [](const Statement* statement) {
               return has_effects(*statement);
             }));
      return;
    }
    write_waiting();
    for (const ValueId output : outputs) scope_[output] = {new_name()};
    words["output"] = join(texts_of(outputs), ", ");
    words["assign"] = outputs.empty() ? "" : words["output"] + " = ";
    lines_.push_back(fill(code, words));
  }

  [[nodiscard]] Lines texts_of(const std::vector<ValueId>& values) const {
    Lines texts;
    texts.reserve(values.size());
    for (const ValueId value : values) texts.push_back(scope_.at(value).text);
    return texts;
  }

  /// Inlines those operands that are on top of the stack. If one lies deeper, all get names.
  void take(const std::vector<ValueId>& operands) {
    std::vector<ValueId> rest = waiting_;
    for (const ValueId operand : std::views::reverse(operands)) {
      if (!rest.empty() && rest.back() == operand) rest.pop_back();
    }
    if (std::ranges::find_first_of(rest, operands) == rest.end()) {
      waiting_ = rest;
    } else {
      write_waiting();
    }
  }

  void write_waiting() {
    for (const ValueId value : waiting_) {
      const std::string name = new_name();
      lines_.push_back(name + " = " + scope_.at(value).text);
      scope_[value] = {name};
    }
    waiting_.clear();
  }

  std::string new_name() {
    constexpr std::string_view kLetters = "abcdeghkmnpqrs";
    const size_t index = locals_++;
    return index < kLetters.size() ? std::string(1, kLetters[index]) : fmt::format("t{}", index);
  }

  const Program& program_;
  RegionWords& words_;
  Scope scope_;
  size_t locals_;
  std::map<ValueId, int> uses_;
  std::vector<ValueId> waiting_;
  Lines lines_;
};

}  // namespace

RegionWords write_regions(const Program& program) {
  RegionWords words{{0, region_words(program, 0)}};
  words[0]["params"] = join(call_arguments(program), ", ");
  Scope scope;
  for (const auto& [value, name] : outer_names(program)) scope[value] = {name};
  BodyWriter(program, words, scope).write_function(0);
  return words;
}

Lines call_arguments(const Program& program) {
  Lines arguments;
  for (size_t region = 1; region < program.regions.size() && !is_module(program); ++region) {
    if (dress_of(program, region).is_holder() && owner_of(program, region) == 0)
      arguments.push_back(member_name(program, region));
  }
  const Names names = outer_names(program);
  for (const ValueId parameter : program.parameters()) arguments.push_back(names.at(parameter));
  return arguments;
}

}  // namespace torchrift::python
