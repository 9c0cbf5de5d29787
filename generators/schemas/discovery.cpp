#include "generators/schemas/discovery.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "generators/policy.h"
#include "generators/schemas/schema.h"
#include "program/edit.h"
#include "program/omissions.h"
#include "program/python/expressions.h"
#include "support/text.h"

namespace torchrift::generators {
namespace {

constexpr int kCandidatesOfAnOverload = 96;
/// A call is kept only when it takes all these kinds of data, since a program may give it any.
constexpr size_t kFills = 3;

constexpr std::string_view kTrials = R"(import torch

CALLS = [
{}]

def main(observe):
    for step, call in enumerate(CALLS):
        try:
            result = call()
        except Exception:
            continue
        if torch.is_tensor(result) and result.layout == torch.strided:
            observe(step, output={{"result": result}})
)";

Input filled(const Type& type, size_t fill, int64_t seed) {
  const int64_t lowest = limits_of(type.dtype).lowest < 0 ? -99 : 0;
  const std::array<Input, kFills> inputs{
      with_dtype({.type = type, .fill = Fill::Normal, .arguments = {seed}}, type.dtype),
      Input{.type = type, .fill = Fill::Integers, .arguments = {seed, lowest, 100}},
      Input{.type = type, .fill = Fill::Full, .arguments = {literal_for(type.dtype, 0)}}};
  return inputs.at(fill);
}

std::string module_for(const std::vector<Candidate>& candidates) {
  std::string calls;
  for (const Candidate& candidate : candidates) {
    for (size_t fill = 0; fill < kFills; ++fill) {
      python::Scope scope;
      for (int i = 0; i < std::ssize(candidate.operands); ++i)
        scope[ValueId{i}] = {python::constructor(filled(candidate.operands[i], fill, i))};
      calls +=
          fmt::format("    lambda: {},\n", python::expression(candidate.statement, scope).text);
    }
  }
  return fmt::format(kTrials, calls);
}

/// A complex result is observed as its parts, and so has no type here.
std::optional<Type> type_of(const Snapshot& snapshot) {
  const std::optional<DType> dtype = parse_dtype(snapshot.dtype_name);
  if (!dtype || snapshot.text.starts_with("torch.complex") ||
      element_count(snapshot.shape) > kMostElements)
    return std::nullopt;
  return Type{*dtype, snapshot.shape};
}

void keep_accepted(Worker& worker, const std::vector<Candidate>& candidates,
                   std::vector<AcceptedCall>& accepted) {
  const Observation run = worker.run(module_for(candidates));
  // The lines that these reach belong to no program.
  worker.take_features();
  worker.replace_child();
  if (run.outcome != Outcome::Returned) return;
  std::vector<std::vector<Type>> types(candidates.size());
  for (const Snapshot& snapshot : run.snapshots) {
    if (const auto type = type_of(snapshot); type && snapshot.step / kFills < types.size())
      types[snapshot.step / kFills].push_back(*type);
  }
  for (size_t i = 0; i < candidates.size(); ++i) {
    if (types[i].size() != kFills || std::ranges::count(types[i], types[i][0]) != kFills) continue;
    accepted.push_back({candidates[i].statement, candidates[i].operands});
    accepted.back().statement.type = types[i][0];
  }
}

}  // namespace

std::vector<AcceptedCall> discover_calls(Worker& worker, uint64_t seed) {
  const std::set<std::string> known = aten_names_with_entries();
  std::vector<AcceptedCall> accepted;
  for (const std::string& name : worker.compiler_operators()) {
    if (known.contains(name) || !reason_for_omitting(name).empty()) continue;
    Rng rng = Rng::stream(seed, stable_hash(name));
    std::vector<Candidate> candidates;
    for (const Json& schema : worker.schemas_of(name)) {
      for (int count = 0; count < kCandidatesOfAnOverload; ++count) {
        if (auto candidate = draw_candidate(schema, rng))
          candidates.push_back(std::move(*candidate));
      }
    }
    if (!candidates.empty()) keep_accepted(worker, candidates, accepted);
  }
  return accepted;
}

}  // namespace torchrift::generators
