#include "subjects/flow/examination.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "oracles/oracles.h"
#include "program/flow/expressions.h"
#include "routes/capabilities.h"

namespace torchrift::flow {
namespace {

constexpr double kProbeSeconds = 0.05;
/// Probes move values this much further than for other programs: by thousands of ulps on a route,
/// so as to cover another way to compute a function, and by 1e-7 for a law, since some transforms
/// guard themselves with an epsilon of 1e-8.
constexpr double kRouteCoarseness = 1e3;
constexpr double kLawCoarseness = 1e8;
/// Beyond these an exponential saturates in float64, which no probe shows.
constexpr double kLargestValue = 100;
constexpr double kSmallestValue = 1e-12;
/// ELU, tanh and the sigmoid flatten out towards 1 or -1, where an inverse's epsilon takes over.
constexpr double kClosestToOne = 1e-6;

const char* const kIllConditioned = "ill-conditioned";

/// Whether values have overflowed, or underflowed onto the edge of their space.
bool is_saturated(const Snapshot& snapshot, Space space) {
  const std::vector<double> values = snapshot.elements.reals();
  const bool has_zeros = space == Space::CorrCholesky;
  return std::ranges::any_of(
             values,
             [&](double value) {
               if (space == Space::CorrMatrix && value > 0 && std::abs(1 - value) < kSmallestValue)
                 return false;  // the diagonal
               return !(std::abs(value) <= kLargestValue) ||
                      (!has_zeros && (std::abs(value) < kSmallestValue ||
                                      std::abs(1 - std::abs(value)) < kClosestToOne));
             }) ||
         (space == Space::Ordered && std::ranges::adjacent_find(values) != values.end());
}

/// One side of each claim, as outputs.
Observation side_of(Observation run, Role role) {
  std::erase_if(run.snapshots, [&](const Snapshot& snapshot) {
    return snapshot.role != role || snapshot.name == "sample";
  });
  for (Snapshot& snapshot : run.snapshots) snapshot.role = Role::Output;
  return run;
}

/// One side of a law. Sizes become text, so that no probe is taken to move them.
Observation claims_of(const Law& law, const Observation& both, Role role) {
  Observation side = side_of(both, role);
  if (role == Role::Input) side = {.snapshots = std::move(side.snapshots)};
  for (Snapshot& snapshot : side.snapshots) {
    const auto claim = std::ranges::find(law.claims, snapshot.name, &Claim::actual);
    if (claim == law.claims.end() || !claim->is_shape) continue;
    snapshot = {.name = snapshot.name,
                .type = "Size",
                .text = fmt::format("{}", snapshot.elements.integers())};
  }
  return side;
}

/// Either side may be the ill-conditioned one, so the expected one moves as far as both.
Observation moved_by_both(Observation expected, const Observation& actual,
                          const Observation& moved_expected, const Observation& moved_actual) {
  for (Snapshot& snapshot : expected.snapshots) {
    std::vector<double> values = snapshot.elements.reals();
    const Snapshot plain = snapshot;
    for (const auto& [from, to] : {std::pair{&plain, moved_expected.counterpart(plain)},
                                   {actual.counterpart(plain), moved_actual.counterpart(plain)}}) {
      if (from == nullptr || to == nullptr || from->elements.size() != values.size() ||
          to->elements.size() != values.size())
        continue;
      for (size_t i = 0; i < values.size(); ++i)
        values[i] += distance(from->elements, to->elements, i);
    }
    snapshot.elements = Elements(std::move(values));
  }
  return expected;
}

std::vector<Layer> without_compositions(const std::vector<Layer>& layers) {
  std::vector<Layer> flat;
  for (const Layer& layer : layers) {
    if (layer.transform->form != Form::Compose) {
      flat.push_back(layer);
    } else {
      std::ranges::copy(without_compositions(layer.parts), std::back_inserter(flat));
    }
  }
  return flat;
}

bool is_finite(const Snapshot& snapshot) { return snapshot.elements.are_finite(); }

Probe coarsened(Probe probe, double factor) { return {probe.number, probe.ulps * factor}; }

}  // namespace

std::string FlowExamination::eager_module() const { return worker_module(plain_run(flow_)); }

Verdict FlowExamination::second_opinion() {
  const Observation run = side_of(eager(), Role::Output);
  Verdict verdict = same_outcome({}, run);
  Type type = base_type(flow_);
  for (size_t i = 0; i < run.snapshots.size() && verdict.passed(); ++i) {
    type = type_after(flow_.layers.at(i), type).value();
    const Sizes shape = with_draws(type.shape, flow_.draws);
    if (!std::ranges::equal(run.snapshots[i].shape, shape)) {
      verdict = Verdict::fail({.kind = Kind::Shape},
                              {.detail = fmt::format("layer {} returns {} and not {}", i,
                                                     run.snapshots[i].shape, shape)});
    }
  }
  return verdict;
}

bool FlowExamination::is_saturated_in_eager() {
  // Inside a composition a value may saturate, and come out as a harmless number.
  Flow flat = flow_;
  flat.layers = without_compositions(flow_.layers);
  const Observation run = side_of(run_once(worker_module(plain_run(flat))), Role::Output);
  Type type = base_type(flat);
  for (size_t i = 0; i < run.snapshots.size(); ++i) {
    type = type_after(flat.layers.at(i), type).value();
    if (is_saturated(run.snapshots[i], type.space)) return true;
  }
  return false;
}

std::optional<Verdict> FlowExamination::declined_by(const Route& route) {
  if (is_saturated_in_eager()) return Verdict::not_tried(kIllConditioned);
  if (!route.runs_programs()) {
    const std::vector<Law> laws = laws_for(flow_, route.name);
    if (laws.empty()) return Verdict::not_tried("the flow does not promise this law");
    if (std::ranges::all_of(laws, [&](const Law& law) { return is_saturated_in(law, route); }))
      return Verdict::not_tried(kIllConditioned);
    return std::nullopt;
  }
  const Passage passage(flow_, route);
  if (auto unmet = unmet_need(target(), route, passage.terms)) return unmet;
  if (!passage.refusal.empty()) return Verdict::not_tried(passage.refusal);
  const Observation& plain = run_once(worker_module(passage.flow, {}));
  if (plain.outcome != Outcome::Returned) return Verdict::not_tried("eager rejects it");
  if (!std::ranges::all_of(plain.snapshots, is_finite)) return Verdict::not_tried(kIllConditioned);
  return std::nullopt;
}

Terms FlowExamination::terms(const Route& route) {
  if (route.runs_programs()) return Passage(flow_, route).terms;
  return {.keeps_autograd = false, .keeps_aliasing = false};
}

RunPtr FlowExamination::run(const Route& route, const Request& request) {
  if (route.runs_programs()) return run_of(run_passage(route, request));
  if (request.side == Request::Side::Repetition) return nullptr;
  auto run = std::make_shared<Run>();
  for (const Law& law : laws_for(flow_, route.name)) {
    run->steps.push_back({.observation = run_law(law, route, request),
                          .tolerance = Tolerance{kLawTolerance, kLawTolerance}});
  }
  return run;
}

bool FlowExamination::is_saturated_in(const Law& law, const Route& route) {
  const Observation& both = run_once(worker_module(law), route.nominal_seconds);
  const Snapshot* sample = both.counterpart({.name = "sample"});
  return both.outcome == Outcome::Returned && sample != nullptr && is_saturated(*sample, law.space);
}

/// What the law expects is the reference, and what the flow gives the route's side.
Observation FlowExamination::run_law(const Law& law, const Route& route, const Request& request) {
  if (is_saturated_in(law, route)) return {};
  const Observation& both = run_once(worker_module(law));
  if (request.side == Request::Side::Route) return claims_of(law, both, Role::Output);
  Observation expected = claims_of(law, both, Role::Input);
  std::erase_if(expected.snapshots, std::not_fn(is_finite));
  if (request.side != Request::Side::Probe || request.probe.ulps == 0) return expected;
  const Observation moved =
      run_module(worker_module(law, coarsened(request.probe, kLawCoarseness)), kProbeSeconds);
  if (moved.outcome != Outcome::Returned) return {.outcome = moved.outcome};
  return moved_by_both(std::move(expected), side_of(both, Role::Output),
                       side_of(moved, Role::Input), side_of(moved, Role::Output));
}

Observation FlowExamination::run_passage(const Route& route, const Request& request) {
  using Side = Request::Side;
  const Passage passage(flow_, route);
  Observation seen;
  if (request.side == Side::Route) {
    seen = run_module(worker_module(passage.flow, passage.compilation), route.nominal_seconds);
  } else if (request.side == Side::Probe) {
    seen = run_module(worker_module(passage.flow, {}, coarsened(request.probe, kRouteCoarseness)),
                      kProbeSeconds);
  } else {
    // A flow is in float64 already.
    const std::string module = worker_module(passage.flow, {});
    seen = request.side == Side::Repetition ? run_module(module, 0) : run_once(module);
  }
  for (Snapshot& snapshot : seen.snapshots)
    snapshot.is_optimized = snapshot.role == Role::Gradient && snapshot.name != "x.grad";
  return seen;
}

Verdict FlowExamination::restated(const Route& route, Verdict failure, size_t step) {
  const Kind kind = failure.symptom.kind;
  if (route.runs_programs()) {
    const bool may_be_the_draws = kind <= Kind::Gradient && flow_.use != Use::LogProb;
    return may_be_the_draws && draws_other_numbers(route)
               ? Verdict::not_tried("the route draws other random numbers")
               : failure;
  }
  const Law law = laws_for(flow_, route.name).at(step);
  failure.evidence.step = step;
  const auto claim = std::ranges::find(law.claims, failure.evidence.name, &Claim::actual);
  if (claim != law.claims.end()) {
    const Observation& both = run_once(worker_module(law));
    const auto spelled = [&](Role role) -> std::string {
      const Observation side = claims_of(law, both, role);
      const Snapshot* value = side.counterpart({.name = claim->actual});
      if (value == nullptr || !value->has_elements())
        return value == nullptr ? "nothing" : value->text;
      return kind == Kind::Value ? fmt::format("{:.8g}", value->elements[failure.evidence.position])
                                 : fmt::format("{}{}", value->dtype_name, value->shape);
    };
    failure.evidence.detail =
        fmt::format("{}: {}, but {}: {}", claim->actual, spelled(Role::Output), claim->expected,
                    spelled(Role::Input));
    if (claim->is_shape) failure.symptom.kind = Kind::Shape;
  }
  if (law.layer.empty()) return failure;
  // A tensor of the wrong shape raises in whichever line cannot broadcast it.
  if (failure.symptom.kind == Kind::Shape || kind == Kind::Exception)
    failure.symptom = {.kind = Kind::Shape, .type = "Wrong shape or error"};
  failure.symptom.message = law.layer;
  return failure;
}

/// A route may draw from a distribution by another algorithm, and then nothing after it agrees.
bool FlowExamination::draws_other_numbers(const Route& route) {
  Flow base = undressed(flow_);
  base.layers.clear();
  base.use = flow_.use == Use::Sample || flow_.is_mixture ? Use::Sample : Use::RSample;
  base.options = flow_.options;
  const Passage passage(base, route);
  const Observation& eager = run_once(worker_module(passage.flow, {}));
  const Observation other =
      run_module(worker_module(passage.flow, passage.compilation), route.nominal_seconds);
  References exact = References::of_exact(eager);
  const Verdict verdict = judge({eager, other, exact, {.autograd = false, .aliasing = false}});
  return verdict.failed() && verdict.symptom.kind == Kind::Value;
}

}  // namespace torchrift::flow
