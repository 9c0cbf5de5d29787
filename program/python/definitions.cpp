#include "program/python/definitions.h"

#include <fmt/format.h>

#include <algorithm>

#include "program/layout.h"
#include "program/operator.h"
#include "program/python/expressions.h"
#include "program/python/function.h"
#include "program/python/scenario.h"
#include "program/python/state.h"
#include "support/text.h"

namespace torchrift::python {
namespace {

/// What makes two definitions the same one: the first line, with its decorator.
std::string heading_of(const std::string& definition) {
  return definition.substr(
      0, definition.find('\n', definition.starts_with('@') ? definition.find('\n') + 1 : 0));
}

void add_definitions(Lines& definitions, const std::string& text) {
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find("\n\n", start), text.size());
    const std::string definition = text.substr(start, end - start);
    if (std::ranges::count(definitions, heading_of(definition), heading_of) == 0)
      definitions.push_back(definition);
    start = end + 2;
  }
}

void add_new_lines(Lines& lines, const std::string& text) {
  for (const std::string& line : split_lines(text)) {
    if (!line.empty() && std::ranges::count(lines, line) == 0) lines.push_back(line);
  }
}

class Writer {
 public:
  explicit Writer(const Program& program) : program_(program), words_(write_regions(program)) {}

  Definitions write() {
    if (uses_a_second_process(program_)) result_.imports.emplace("os");
    for (const Dress* dress : dresses_of(program_)) {
      if (!dress->module.empty()) result_.imports.emplace(dress->module);
    }
    for (const Statement& statement : program_.body) {
      if (!statement.op->module.empty()) result_.imports.emplace(statement.op->module);
      add_definitions(top_, fill(statement.op->definitions, {}));
    }
    for (const Input& input : program_.inputs) {
      if (input.is_state()) write_global_parts(input);
    }
    for (size_t region = program_.regions.size(); region-- > 0;) write_region(region);
    if (is_module(program_)) {
      result_.construction.push_back(fmt::format("{} = Model()", kModel));
    } else {
      add_members(0, result_.construction);
    }
    for (const Input& input : program_.inputs) {
      const bool is_flag = input.is_state() && dress_named(input.access).holds == Holds::Training;
      if (is_flag && input.arguments.at(0) == false) result_.construction.back() += ".eval()";
    }
    result_.source = join(top_, "\n\n") + "\n";
    return result_;
  }

 private:
  void write_global_parts(const Input& state) {
    const Dress& access = dress_named(state.access);
    add_definitions(top_, fill(access.top, {}));
    if (!access.is_global) return;
    const Words words = state_words(program_, std::nullopt, state, false);
    result_.construction.push_back(fill(access.init, words));
    if (access.place == "$NAME") result_.globals.push_back(fill("global $NAME", words));
  }

  void write_region(size_t region) {
    const Dress& dress = dress_of(program_, region);
    const Words& words = words_.at(region);
    add_definitions(top_, fill(dress.top, words));
    if (dress.slot == Slot::Module) write_class(region);
    if (const Dress* wrapper = wrapper_of(program_, region)) {
      add_definitions(top_, fill(wrapper->top, words));
      if (wrapper->build.empty())
        result_.compiled_members.push_back(member_path(program_, std::nullopt, region, false));
    }
    if (dress.edit.empty()) return;
    result_.graph_edits.push_back(fill(
        "for node in [node for node in traced.graph.nodes if node.target is $marker]:", words));
    for (const std::string& line : split_lines(fill(dress.edit, words)))
      result_.graph_edits.push_back("    " + line);
  }

  void write_class(size_t region) {
    const Dress& dress = dress_of(program_, region);
    Lines init;
    Lines members;
    const auto wear = [&](const Dress& worn, const Words& words) {
      add_new_lines(init, fill(worn.init, words));
      add_definitions(members, fill(worn.members, words));
    };
    for (const std::string& trim : program_.regions[region].trims)
      wear(dress_named(trim), words_.at(region));
    const Lines tied = tied_names(region);
    for (const std::string& name : tied) init.push_back(fmt::format("self.{0} = {0}", name));
    for (const Input& input : program_.inputs) {
      if (input.is_state() && input.home == region && !dress_named(input.access).is_global)
        wear(dress_named(input.access), state_words(program_, region, input, false));
    }
    add_members(region, init);
    for (size_t inner = region; inner < program_.regions.size(); ++inner) {
      if (frame_of(program_, inner) == region) wear(dress_of(program_, inner), words_.at(inner));
    }
    if (!init.empty()) {
      members.insert(members.begin(),
                     fill("def __init__(self, $tied):\n    super().__init__()\n    $init",
                          {{"tied", join(tied, ", ")}, {"init", join(init, "\n")}}));
    }
    const std::string base =
        dress.build.empty() ? "torch.nn.Module" : fill(dress.build, words_.at(region));
    top_.push_back(trim(
        fmt::format("class {}({}):\n{}", words_.at(region).at("cls"), base, indented(members))));
  }

  /// The owner's tied weights that this module uses.
  [[nodiscard]] Lines tied_names(size_t region) const {
    Lines names;
    for (const Input& input : program_.inputs) {
      const bool is_used =
          std::ranges::any_of(statements_in(program_, region), [&](const Statement* statement) {
            return std::ranges::count(operands_of(*statement), input.id) > 0;
          });
      if (region != 0 && is_used && input.is_state() && dress_named(input.access).is_tied &&
          input.home == owner_of(program_, region))
        names.push_back(state_words(program_, input.home, input, false).at("name"));
    }
    return names;
  }

  void add_members(size_t owner, Lines& lines) const {
    for (size_t region = owner + 1; region < program_.regions.size(); ++region) {
      const Dress& dress = dress_of(program_, region);
      if (!dress.is_holder() || owner_of(program_, region) != owner) continue;
      std::string built =
          dress.slot == Slot::Layer ? layer_constructor(region) : module_constructor(region);
      const Dress* wrapper = wrapper_of(program_, region);
      if (wrapper != nullptr && !wrapper->build.empty())
        built = fill(wrapper->build, {{"inner", built}});
      const std::string path = member_path(program_, owner, region, false);
      lines.push_back(fmt::format("{} = {}", path, built));
      if (dress.slot == Slot::Layer)
        add_weights(region, path + std::string(wrapper == nullptr ? "" : wrapper->inner), lines);
    }
  }

  [[nodiscard]] std::string module_constructor(size_t region) const {
    Lines arguments = tied_names(region);
    for (std::string& argument : arguments) argument.insert(0, "self.");
    return fmt::format("{}({})", words_.at(region).at("cls"), join(arguments, ", "));
  }

  [[nodiscard]] std::string layer_constructor(size_t region) const {
    const Statement& statement = *statements_in(program_, region)[0];
    const Layer& layer = statement.op->layer;
    Words sizes;
    for (size_t i = 0; i < statement.arguments.size(); ++i) {
      const auto* id = statement.arguments[i].as<ValueId>();
      if (id == nullptr) continue;
      const Shape& shape = program_.type_of(*id).shape;
      for (size_t dim = 0; dim < shape.size(); ++dim)
        sizes[fmt::format("{}.{}", i, dim)] = std::to_string(shape[dim]);
      if (i == 0) sizes["spatial"] = std::to_string(std::max<int64_t>(std::ssize(shape) - 2, 1));
    }
    Lines arguments;
    if (!layer.sizes.empty()) arguments.push_back(fill(layer.sizes, sizes));
    for (const LayerArgument& argument : layer_arguments(statement)) {
      const bool is_setting = !argument.slot.empty() && argument.slot != "-" &&
                              argument.slot != "training" && argument.access().empty();
      if (is_setting && argument.value != nullptr)
        arguments.push_back(argument.slot + "=" + literal(*argument.value));
    }
    return fmt::format("torch.nn.{}({})", fill(layer.type, sizes), join(arguments, ", "));
  }

  /// The program's own tensors take the place of the layer's random ones.
  void add_weights(size_t region, const std::string& path, Lines& lines) const {
    for (const LayerArgument& argument : layer_arguments(*statements_in(program_, region)[0])) {
      if (argument.access().empty()) continue;
      const std::string value =
          argument.value == nullptr
              ? "None"
              : state_words(program_, region, *program_.find_input(*argument.value->as<ValueId>()),
                            false)
                    .at("value");
      lines.push_back(fmt::format("{}.{} = {}", path, argument.slot, value));
    }
  }

  const Program& program_;
  RegionWords words_;
  Lines top_;
  Definitions result_;
};

}  // namespace

Definitions definitions_of(const Program& program) { return Writer(program).write(); }

}  // namespace torchrift::python
