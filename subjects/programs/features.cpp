#include "subjects/programs/features.h"

#include <fmt/format.h>

#include <algorithm>

#include "program/layout.h"
#include "program/operator.h"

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

/// A word or a flag chooses a path of its own, which a number seldom does.
std::string choice_of(const Argument& argument) {
  if (const auto* word = argument.as<std::string>()) return *word;
  if (const auto* flag = argument.as<bool>()) return *flag ? "True" : "False";
  return "";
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
  for (const std::string& option : program.options)
    features.insert(fmt::format("{} with {}", static_cast<int>(statement.op->category), option));
  if (statement.op->category != Category::Number && std::ranges::any_of(operands, [&](ValueId id) {
        return program.type_of(id).is_number && program.find_input(id) == nullptr;
      }))
    add("of a computed number");
  if (program.has_step(Change::What::Restart))
    features.insert(fmt::format("{} from a cache", static_cast<int>(statement.op->category)));
  if (program.has_step<Backward>() && is_float(subject.dtype)) add("backward");
  for (const Keyword& keyword : statement.keywords)
    add(fmt::format("{}={} {}", keyword.name, choice_of(keyword.value), is_float(subject.dtype)));
  return features;
}

std::vector<std::string> features_of(const Program& program) {
  std::set<std::string> features;
  for (const Statement& statement : program.body) features.merge(features_of(program, statement));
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

}  // namespace torchrift
