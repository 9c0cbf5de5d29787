// What a finding's page shows besides its record: tensors, errors, the graph and the draft.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "corpus/difference.h"
#include "corpus/issue_draft.h"
#include "dashboard/api.h"
#include "program/operator.h"
#include "program/text.h"

namespace torchrift::dashboard {
namespace {

constexpr size_t kMostElements = 4096;

/// Text, since JSON has no NaN and JavaScript no 64-bit integers.
std::string spelled(const Snapshot& snapshot, size_t index) {
  if (!snapshot.elements.are_real()) return std::to_string(snapshot.elements.integer(index));
  const double value = snapshot.elements[index];
  if (std::isnan(value)) return "nan";
  return snapshot.dtype_name == "float64" ? fmt::format("{}", value)
                                          : fmt::format("{}", static_cast<float>(value));
}

Json tensor_json(const Snapshot* snapshot) {
  if (snapshot == nullptr) return nullptr;
  std::vector<std::string> values(std::min(snapshot->elements.size(), kMostElements));
  for (size_t i = 0; i < values.size(); ++i) values[i] = spelled(*snapshot, i);
  return {{"dtype", snapshot->dtype_name},
          {"shape", snapshot->shape},
          {"requires_grad", snapshot->requires_grad},
          {"values", values}};
}

Json comparison_json(const Finding& finding, const ObservedPair& observed) {
  const std::optional<TensorDifference> difference = tensor_difference(finding, observed);
  if (!difference) return nullptr;
  std::vector<size_t> shown = difference->positions;
  std::erase_if(shown, [](size_t position) { return position >= kMostElements; });
  return {{"expression", difference->eager->name},
          {"eager", tensor_json(difference->eager)},
          {"other", tensor_json(difference->other)},
          {"float64", tensor_json(difference->float64)},
          {"differing", shown},
          {"is_cut", difference->eager->elements.size() > kMostElements ||
                         difference->eager->name != finding.expression},
          {"differing_count", difference->positions.size()},
          {"eager_error", fmt::format("{:.3g}", difference->eager_error)},
          {"other_error", fmt::format("{:.3g}", difference->other_error)}};
}

/// For what differs and is no tensor: a string, a dict's keys, an object's type, a length.
Json values_json(const Finding& finding, const ObservedPair& observed) {
  const auto side = [&](const Observation& observation) -> Json {
    const Snapshot* value =
        observation.counterpart({.step = finding.step, .name = finding.expression});
    if (value == nullptr) return nullptr;
    std::string text =
        value->same_as.empty() ? value->text : "the same object as " + value->same_as;
    if (value->has_elements() && value->elements.size() == 1) text = spelled(*value, 0);
    return {{"type", value->type.empty() ? "Tensor" : value->type}, {"text", text}};
  };
  const Json eager = side(observed.eager);
  const Json other = side(observed.other);
  if (eager == other || tensor_difference(finding, observed)) return nullptr;
  return {{"path", finding.expression}, {"eager", eager}, {"other", other}};
}

std::string label_of(const Type& type) {
  return type.is_number ? "number"
                        : fmt::format("{}[{}]", name_of(type.dtype), fmt::join(type.shape, ", "));
}

/// A write is a node too, and what reads the tensor later hangs on it.
Json graph_of(const Program& program) {
  Json nodes = Json::array();
  std::map<ValueId, size_t> latest;
  const auto add = [&](const char* role, const std::string& label, const std::string& type,
                       const std::vector<ValueId>& operands) {
    std::set<size_t> sources;
    for (const ValueId operand : operands) sources.insert(latest.at(operand));
    nodes.push_back({{"role", role}, {"label", label}, {"type", type}, {"sources", sources}});
    return nodes.size() - 1;
  };
  for (const Input& input : program.inputs)
    latest[input.id] =
        add("input", input.is_state() ? input.access : "argument", label_of(input.type), {});
  for (const Block* block : {&program.setup, &program.body}) {
    for (const Statement& statement : *block) {
      const bool writes = statement.writes();
      const char* role = writes ? "write" : "operator";
      const size_t node =
          add(block == &program.setup ? "input" : role, statement.op->name + (writes ? "_" : ""),
              writes ? "in place" : label_of(statement.type), operands_of(statement));
      latest[writes ? statement.destination() : statement.result] = node;
    }
  }
  if (!program.results.empty()) add("output", "return", "", program.results);
  return nodes;
}

Json graph_or_null(const std::string& text) {
  try {
    return graph_of(parse_program(text));
  } catch (const ParseError&) {  // a flow, a Pyro model or a user's script
    return nullptr;
  }
}

}  // namespace

Json evidence_of(Store& store, const Finding& finding) {
  const ObservedPair observed = store.observations(finding).value_or(ObservedPair{});
  return {{"comparison", comparison_json(finding, observed)},
          {"values", values_json(finding, observed)},
          {"eager_traceback", observed.eager.failure.traceback},
          {"graph", graph_or_null(finding.reduced)},
          {"report", issue_draft(store, finding)}};
}

}  // namespace torchrift::dashboard
