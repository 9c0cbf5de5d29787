#include "subjects/programs/features.h"

#include <fmt/format.h>

#include <algorithm>

#include "program/edit.h"
#include "program/layout.h"
#include "program/operator.h"
#include "program/switches.h"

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

char class_of(DType dtype) {
  if (is_complex(dtype)) return 'c';
  if (is_float(dtype)) return 'f';
  return dtype == DType::Bool ? 'b' : 'i';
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

}  // namespace

std::set<std::string> features_of(const Program& program, const Statement& statement) {
  std::set<std::string> features;
  const std::string& name = statement.op->name;
  const auto add = [&](std::string_view aspect) {
    features.insert(fmt::format("{} {}", name, aspect));
  };
  const std::vector<ValueId> operands = operands_of(statement);
  const Type& subject = operands.empty() ? statement.type : program.type_of(operands[0]);
  features.insert(name);
  // Its many keywords would stay new for long, and draw the campaign to its dearest programs.
  if (statement.op->is_for_target) return features;
  // Kernels differ by dtype where the Python that generates them does not.
  add(fmt::format("{} {}", static_cast<int>(statement.form), name_of(subject.dtype)));
  if (statement.op->category == Category::Reduction) add(loops_of(statement, subject));
  if (!operands.empty()) add_neighbourhood(program, statement, operands[0], features);
  if (program.options.contains("dynamic"))
    features.insert(fmt::format("{} of any size", static_cast<int>(statement.op->category)));
  if (statement.op->category != Category::Number && std::ranges::any_of(operands, [&](ValueId id) {
        return program.type_of(id).is_number && program.find_input(id) == nullptr;
      }))
    add("of a computed number");
  if (program.has_step(Change::What::Restart) && std::ranges::any_of(operands, [&](ValueId id) {
        return program.type_of(id).is_number && program.find_input(id) != nullptr;
      }))
    add("with a twin");
  for (size_t i = 1; i < statement.arguments.size(); ++i) {
    if (const std::string choice = choice_of(statement.arguments[i]); !choice.empty())
      add(fmt::format("{}={} {}", i, choice, is_float(subject.dtype)));
  }
  if (program.has_step<Backward>() && is_float(subject.dtype)) add("backward");
  for (const Keyword& keyword : statement.keywords)
    add(fmt::format("{}={} {}", keyword.name, choice_of(keyword.value), is_float(subject.dtype)));
  return features;
}

std::vector<std::string> features_of(const Program& program) {
  std::set<std::string> features;
  for (const Statement& statement : program.body) features.merge(features_of(program, statement));
  for (const std::string& option : program.options) features.insert("with " + option);
  for (const Dress* dress : dresses_of(program)) features.insert(fmt::format("as {}", dress->name));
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

std::vector<std::string> manners_of(const Program& program) {
  std::vector<std::string> manners;
  for (const std::string& option : program.options) {
    if (!switch_in(option)) manners.push_back("with " + option);
  }
  for (const Dress* dress : dresses_of(program)) {
    if (dress->is_transform || dress->slot == Slot::Statement)
      manners.push_back(fmt::format("as {}", dress->name));
  }
  return manners;
}

double dearness_of(const Program& program) {
  // The dearest options are rare instead. With a factor, none would ever be the best of a draw.
  const double dearness =
      (program.has_step<Backward>() ? 1.3 : 1) * (program.options.contains("dynamic") ? 1.3 : 1);
  const auto recompiles = std::ranges::count_if(program.scenario, [](const Step& step) {
    return rebuilds_arguments(step) && step != Step(Change{Change::What::Data});
  });
  return dearness * (1 + 0.3 * static_cast<double>(recompiles));
}

}  // namespace torchrift
