#include "subjects/pyro/examination.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "executors/exact/enumerate.h"
#include "oracles/oracles.h"
#include "program/pyro/forms.h"
#include "program/pyro/ground.h"
#include "subjects/pyro/scripts.h"
#include "support/text.h"

namespace torchrift::pyro {
namespace {

Observation expectation(const std::vector<Answer>& answers) {
  Observation expected;
  for (const Answer& answer : answers) {
    expected.snapshots.push_back({.role = answer.role,
                                  .name = answer.expression,
                                  .dtype_name = "float64",
                                  .shape = {std::ssize(answer.values)},
                                  .elements = Elements(answer.values)});
  }
  return expected;
}

std::string listed(const Snapshot* snapshot) {
  if (snapshot == nullptr) return "None";
  return shorten(fmt::format("{:.8g}", fmt::join(snapshot->elements.reals(), ", ")), 100);
}

/// Pyro's messages quote the site, whose name changes as a model is reduced.
std::string without_site_names(std::string message) {
  for (size_t open = 0; (open = message.find_first_of("'\"", open)) != std::string::npos; ++open) {
    if (open + 2 >= message.size() || message[open + 1] < 'a' ||
        message[open + 1] >= 'a' + kMostSites)
      continue;
    const size_t close = message.find_first_not_of("_0123456789", open + 2);
    if (close != std::string::npos && message[close] == message[open])
      message.replace(open, close - open + 1, "SITE");
  }
  return message;
}

/// Pyro hangs its bookkeeping on tensors, in groups such as `_pyro_sample` and `_pyro_sample_dims`.
/// A tensor that lacks one lacks its group.
std::string without_attribute_suffix(std::string message) {
  constexpr std::string_view kPrefix = "attribute '_pyro_";
  const size_t start = message.find(kPrefix);
  const size_t end =
      start == std::string::npos ? start : message.find_first_of("_'", start + kPrefix.size());
  return end == std::string::npos ? message : message.erase(end) + "'";
}

Verdict in_pyros_words(Verdict verdict, const Observation& expected, const Observation& seen) {
  verdict.symptom.message = without_attribute_suffix(without_site_names(verdict.symptom.message));
  const Snapshot* right = expected.counterpart({.name = verdict.evidence.name});
  if (right == nullptr) return verdict;
  verdict.evidence.detail = fmt::format("{} is {} in Pyro and {} by brute force", right->name,
                                        listed(seen.counterpart(*right)), listed(right));
  return verdict;
}

Verdict compare(const Observation& expected, const Observation& seen) {
  References references = References::of_exact(expected);
  return in_pyros_words(judge({expected, seen, references, {.aliasing = false}}), expected, seen);
}

}  // namespace

std::string ModelExamination::eager_module() const { return plain_run_module(model_); }

Verdict ModelExamination::second_opinion() {
  const Observation& run = eager();
  if (run.outcome != Outcome::Returned) return compare({}, run);
  std::vector<int> choices;
  for (const Instance& instance : ground(model_)) {
    const auto drawn = std::ranges::find(run.snapshots, instance.name, &Snapshot::name);
    const bool is_there =
        drawn != run.snapshots.end() && std::ssize(drawn->elements) > instance.offset;
    const double last = model_.sites[instance.site].size - 1;
    const double value = is_there ? drawn->elements[instance.offset] : 0;
    choices.push_back(value >= 0 && value <= last ? static_cast<int>(value) : 0);
  }
  const exact::LogDensities densities = exact::log_densities(model_, choices);
  return compare(expectation({{"model", Role::Output, {densities.model}},
                              {"guide", Role::Output, {densities.guide}}}),
                 run);
}

const std::optional<Query>& ModelExamination::query_on(const Route& route) {
  if (!queries_.contains(route.name)) queries_[route.name] = query_for(model_, route.name);
  return queries_.at(route.name);
}

const Observation& ModelExamination::answer_to(const Query& query, const Route& route) {
  return run_once(worker_module(query), route.nominal_seconds);
}

std::optional<Verdict> ModelExamination::declined_by(const Route& route) {
  if (query_on(route)) return std::nullopt;
  return Verdict::not_tried("the model has nothing for this route");
}

/// Brute force is every form of the reference: it works in float64, on well-conditioned models.
RunPtr ModelExamination::run(const Route& route, const Request& request) {
  const Query& query = query_on(route).value();
  return run_of(request.side == Request::Side::Route ? answer_to(query, route)
                                                     : expectation(query.answers));
}

Verdict ModelExamination::restated(const Route& route, Verdict failure, size_t /*step*/) {
  const Query& query = query_on(route).value();
  failure = in_pyros_words(std::move(failure), expectation(query.answers), answer_to(query, route));
  if (route.builds_on.empty() && needs_markov(failure, route))
    failure.symptom = {.kind = Kind::Value, .type = "Wrong result or error"};
  return failure;
}

/// Two variables that `pyro.markov` puts on one dim give a wrong result when their sizes are equal,
/// and else an error wherever they first meet. So the symptom of such a fault says nothing of its
/// cause, and all of them get the same.
bool ModelExamination::needs_markov(const Verdict& failure, const Route& route) {
  const Kind kind = failure.symptom.kind;
  if ((kind != Kind::Value && kind != Kind::Exception) ||
      std::ranges::none_of(model_.scopes, &Scope::is_markov))
    return false;
  const Query plain = query_for(without_markov(model_), route.name).value();
  const Verdict other = compare(expectation(plain.answers), answer_to(plain, route));
  return other.is_sound() || (other.failed() && other.symptom != failure.symptom);
}

}  // namespace torchrift::pyro
