#include "subjects/programs/features.h"

#include <fmt/format.h>

#include <algorithm>

#include "program/edit.h"
#include "program/layout.h"
#include "program/operator.h"
#include "subjects/programs/situations.h"

namespace torchrift {
namespace {

/// Of float32, with AVX-512.
constexpr int64_t kVectorWidth = 16;
constexpr int64_t kShortLoop = 1000;
constexpr int64_t kChunk = 1 << 15;

/// Which loops a kernel needs for the axis that the operator works along, or else for the last.
std::string_view loops_of(const Statement& statement, const Type& subject) {
  if (subject.rank() == 0) return "no loop";
  if (element_count(subject.shape) == 0) return "empty";
  const Argument* dim = statement.keyword("dim");
  const int64_t axis = dim != nullptr && dim->as<int64_t>() != nullptr ? *dim->as<int64_t>() : -1;
  const int64_t size = subject.shape.at((axis % subject.rank() + subject.rank()) % subject.rank());
  if (size > kShortLoop) return size > kChunk ? "chunks" : "a long loop";
  if (size < kVectorWidth) return "tail";
  return size % kVectorWidth == 0 ? "vectors" : "vectors and a tail";
}

/// A word, a flag or a sign chooses a path of its own, which a number's size seldom does.
std::string choice_of(const Argument& argument) {
  if (const auto* word = argument.as<std::string>()) return *word;
  if (const auto* flag = argument.as<bool>()) return *flag ? "True" : "False";
  if (argument.as<ValueId>() != nullptr) return "given";
  return argument.number().value_or(0) < 0 ? "negative" : "";
}

/// Many faults show only below zero. What a statement computes is not known from the text.
bool has_negative_elements(const Input& input) {
  const auto is_negative = [](const Argument& value) { return value.number().value_or(0) < 0; };
  return element_count(input.type.shape) > 2 &&
         (input.fill == Fill::Normal || std::ranges::any_of(input.arguments, is_negative));
}

/// How the statement meets the one that made its subject.
void add_neighbourhood(const Program& program, const Statement& statement, ValueId subject,
                       std::set<std::string>& features) {
  const Statement* source = program.find_definition(subject);
  if (source == nullptr) return;
  const std::vector<ValueId> earlier = operands_of(*source);
  if (source->op == statement.op && !earlier.empty() && !statement.writes()) {
    features.insert(fmt::format("{} twice {}{}{}", statement.op->name,
                                class_of(program.type_of(earlier[0]).dtype),
                                class_of(source->type.dtype), class_of(statement.type.dtype)));
  }
  if (statement.writes() && source->op->category == Category::View) {
    features.insert(fmt::format("a write through {} {} in {}", source->op->name,
                                std::ranges::count(program.setup, *source),
                                program.regions[statement.region].dress));
  }
}

const Type& subject_type(const Program& program, const Statement& statement) {
  const std::vector<ValueId> operands = operands_of(statement);
  return operands.empty() ? statement.type : program.type_of(operands[0]);
}

}  // namespace

char class_of(DType dtype) {
  if (is_complex(dtype)) return 'c';
  if (is_float(dtype)) return 'f';
  return dtype == DType::Bool ? 'b' : 'i';
}

std::string kernel_of(const Program& program, const Statement& statement) {
  return fmt::format("{} {} {}", statement.op->name, static_cast<int>(statement.form),
                     name_of(subject_type(program, statement).dtype));
}

std::set<std::string> paths_of(const Program& program, const Statement& statement) {
  std::set<std::string> features;
  const std::string& name = statement.op->name;
  const auto add = [&](std::string_view aspect) {
    features.insert(fmt::format("{} {}", name, aspect));
  };
  const std::vector<ValueId> operands = operands_of(statement);
  const Type& subject = subject_type(program, statement);
  features.insert(name);
  // Its many keywords would stay new for long, and draw the campaign to its dearest programs.
  if (statement.op->is_for_target) return features;
  if (statement.writes()) add(fmt::format("in form {}", static_cast<int>(statement.form)));
  if (statement.op->category == Category::Reduction) add(loops_of(statement, subject));
  if (!operands.empty()) add_neighbourhood(program, statement, operands[0], features);
  if (program.options.contains("dynamic")) add("of any size");
  if (program.options.contains("freezing") && is_module(program) &&
      statement.op->category == Category::Layer)
    add("frozen");
  if (program.options.contains("product_templates") &&
      (name == "linear" || statement.op->category == Category::Matmul))
    add("by a template");
  if (statement.op->category != Category::Number && std::ranges::any_of(operands, [&](ValueId id) {
        return program.type_of(id).is_number && program.find_input(id) == nullptr;
      }))
    add("of a computed number");
  if (program.has_step(Change::What::Restart) && std::ranges::any_of(operands, [&](ValueId id) {
        return program.type_of(id).is_number && program.find_input(id) != nullptr;
      }))
    add("with a twin");
  for (size_t i = 1; i < statement.arguments.size(); ++i) {
    const std::string choice = choice_of(statement.arguments[i]);
    if (!choice.empty()) add(fmt::format("{}={} {}", i, choice, is_float(subject.dtype)));
    if (statement.arguments[i].as<std::string>() == nullptr) continue;
    // A word often chooses the code that reads the keywords.
    for (const Keyword& keyword : statement.keywords) add(choice + " with " + keyword.name);
  }
  if (program.has_step<Backward>() && is_float(subject.dtype)) add("backward");
  for (const Keyword& keyword : statement.keywords) {
    add(keyword.name);
    if (const std::string choice = choice_of(keyword.value); !choice.empty())
      add(fmt::format("{}={} {}", keyword.name, choice, is_float(subject.dtype)));
    // Relatives share the code that reads a word.
    if (const auto* word = keyword.value.as<std::string>())
      features.insert(fmt::format("{}={}", keyword.name, *word));
  }
  for (size_t i = 0; i < std::min<size_t>(operands.size(), 2); ++i) {
    const Input* input = program.find_input(operands[i]);
    if (input != nullptr && has_negative_elements(*input))
      add(fmt::format("{} below zero {}", i, class_of(input->type.dtype)));
  }
  return features;
}

std::vector<std::string> paths_of(const Program& program) {
  std::set<std::string> features;
  for (const Statement& statement : program.body) features.merge(paths_of(program, statement));
  for (const std::string& option : program.options) features.insert("with " + option);
  for (const auto& [name, weight] : situations_of(program)) features.insert(name);
  for (const Region& region : program.regions)
    features.insert(region.dress + " in " + program.regions[region.parent].dress);
  for (const Input& input : program.inputs) {
    if (!input.is_state()) continue;
    const bool is_set = std::ranges::any_of(program.scenario, [&](const Step& step) {
      return assigned_input(step) != nullptr && *assigned_input(step) == input.id;
    });
    features.insert(fmt::format("{} of {} {} {}", input.access,
                                input.type.is_number ? name_of(input.type.dtype) : "a tensor",
                                is_set, is_assigned(program, input.id)));
  }
  return {features.begin(), features.end()};
}

std::vector<std::string> features_of(const Program& program) {
  std::set<std::string> kernels;
  for (const Statement& statement : program.body) kernels.insert(kernel_of(program, statement));
  std::vector<std::string> features = paths_of(program);
  features.insert(features.end(), kernels.begin(), kernels.end());
  return features;
}

double dearness_of(const Program& program) {
  // Less than they cost, or they would hardly ever be the best of a draw.
  const double dearness =
      (program.has_step<Backward>() ? 1.1 : 1) * (program.options.contains("dynamic") ? 1.1 : 1);
  const auto recompiles = std::ranges::count_if(program.scenario, [](const Step& step) {
    return rebuilds_arguments(step) && step != Step(Change{Change::What::Data});
  });
  return dearness * (1 + 0.3 * static_cast<double>(recompiles));
}

}  // namespace torchrift
