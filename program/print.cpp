#include <fmt/format.h>
#include <fmt/ranges.h>

#include "program/operator.h"
#include "program/text.h"
#include "support/text.h"

namespace torchrift {
namespace {

std::string print(const Argument& argument);

std::vector<std::string> print_each(const List& list) {
  std::vector<std::string> items;
  for (const Argument& item : list) items.push_back(print(item));
  return items;
}

std::string print(const Argument& argument) {
  if (const auto* flag = argument.as<bool>()) return *flag ? "true" : "false";
  if (const auto* integer = argument.as<int64_t>()) return std::to_string(*integer);
  if (const auto* real = argument.as<double>()) return format_real(*real);
  if (const auto* word = argument.as<std::string>()) return fmt::format("\"{}\"", *word);
  if (const auto* dtype = argument.as<DType>()) return std::string(name_of(*dtype));
  if (const auto* value = argument.as<ValueId>()) return fmt::format("v{}", value->index);
  if (const auto* slice = argument.as<Slice>()) return to_text(*slice);
  if (const auto* list = argument.as<List>())
    return fmt::format("[{}]", join(print_each(*list), ", "));
  return "none";
}

std::string print_definition(ValueId id, const Type& type) {
  const std::string shape = type.is_number ? "" : fmt::format("[{}]", fmt::join(type.shape, ", "));
  return fmt::format("{}: {}{} = ", print(id), name_of(type.dtype), shape);
}

std::string print_place(size_t region) { return region == 0 ? "" : fmt::format(" in r{}", region); }

std::string print_regions(const std::vector<Region>& regions) {
  if (regions == std::vector{Region{}}) return "";
  std::string text = "regions {\n";
  for (size_t i = 0; i < regions.size(); ++i)
    text += fmt::format("  r{}: {}({}){}\n", i, regions[i].dress, join(regions[i].trims, ", "),
                        print_place(regions[i].parent));
  return text + "}\n";
}

std::string print_input(const Input& input) {
  return fmt::format(
      "  {}{}({}){}{}{}\n", print_definition(input.id, input.type),
      kFillNames.at(static_cast<size_t>(input.fill)), join(print_each(input.arguments), ", "),
      input.requires_grad ? " requires_grad" : "", input.is_column_major ? " column_major" : "",
      input.is_state() ? " as " + input.access + print_place(input.home) : "");
}

std::string print_block(const Block& block) {
  std::string text;
  for (const Statement& statement : block) {
    std::vector<std::string> arguments = print_each(statement.arguments);
    for (const Keyword& keyword : statement.keywords)
      arguments.push_back(keyword.name + "=" + print(keyword.value));
    text += fmt::format(
        "  {}{}{}({}){}{}\n",
        statement.writes() ? "" : print_definition(statement.result, statement.type),
        statement.op->name, statement.form == Form::InPlace ? "_" : "", join(arguments, ", "),
        statement.element ? fmt::format("[{}]", *statement.element) : "",
        print_place(statement.region));
  }
  return text;
}

std::string print_step(const Step& step) {
  if (const auto* resize = std::get_if<Resize>(&step))
    return fmt::format("resize({}, {})", resize->from, resize->to);
  if (const auto* set = std::get_if<SetNumber>(&step))
    return fmt::format("set({}, {})", print(set->input), print(set->value));
  if (const auto* change = std::get_if<Change>(&step))
    return fmt::format("{}({})", kChangeNames.at(static_cast<size_t>(change->what)),
                       assigned_input(step) == nullptr ? "" : print(change->input));
  if (const auto* backward = std::get_if<Backward>(&step))
    return backward->is_from_sum ? "backward(sum)" : "backward()";
  return "call()";
}

}  // namespace

std::string to_text(const Slice& slice) {
  const auto bound = [](std::optional<int64_t> value) {
    return value ? std::to_string(*value) : "";
  };
  return bound(slice.start) + ":" + bound(slice.stop) +
         (slice.step == 1 ? "" : fmt::format(":{}", slice.step));
}

std::string to_text(const Program& program) {
  std::string text = fmt::format("family {}\n", program.family);
  for (const std::string& option : program.options) text += fmt::format("option {}\n", option);
  if (program.is_wrong) text += "wrong\n";
  if (program.is_fatal) text += "fatal\n";
  text += print_regions(program.regions) + "inputs {\n";
  for (const Input& input : program.inputs) text += print_input(input);
  text += "}\n";
  if (!program.setup.empty()) text += fmt::format("setup {{\n{}}}\n", print_block(program.setup));
  text += fmt::format("function {{\n{}  return({})\n}}\nscenario {{\n", print_block(program.body),
                      join(print_each(List(program.results.begin(), program.results.end())), ", "));
  for (const Step& step : program.scenario) text += fmt::format("  {}\n", print_step(step));
  return text + "}\n";
}

}  // namespace torchrift
