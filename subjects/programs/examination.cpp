#include "subjects/programs/examination.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "executors/builtin/run.h"
#include "oracles/oracles.h"
#include "program/operator.h"
#include "routes/capabilities.h"
#include "routes/kernel.h"
#include "subjects/programs/checks.h"
#include "subjects/programs/passage.h"
#include "trial/instruments.h"

namespace torchrift {
namespace {

constexpr double kInstrumentSeconds = 0.05;

bool may_squeeze_an_open_size(const Passage& passage) {
  const Demands& demands = passage.terms.demands;
  return demands.contains(Demand::OpenSizeOfOne) &&
         (demands.contains(Demand::OpenSizes) || demands.contains(Demand::Export)) &&
         std::ranges::any_of(passage.program().body, [](const Statement& statement) {
           return statement.op->name.starts_with("squeeze");
         });
}

std::string reason_against_cuda(const Passage& passage, const Observation& eager) {
  if (passage.terms.demands.contains(Demand::Interpreter)) return "a GPU needs no interpreter";
  const auto is_on_the_cpu = [](const Snapshot& value) {
    return value.type.empty() && value.text.find("on cuda") == std::string::npos;
  };
  if (!eager.snapshots.empty() && std::ranges::all_of(eager.snapshots, is_on_the_cpu))
    return "it has not run on a GPU";
  const auto makes_a_tensor = [](const Statement& statement) {
    return statement.op->category == Category::Creation &&
           statement.op->spelling != Spelling::Method;
  };
  if (passage.adapted.program && passage.terms.demands.contains(Demand::Scripting) &&
      std::ranges::any_of(passage.program().body, makes_a_tensor))
    return "TorchScript ignores the default device";
  return "";
}

bool calls(const Program& program, const std::string& name) {
  return std::ranges::any_of(program.body, [&](const Statement& statement) {
    return statement.op->name == name && !statement.writes();
  });
}

/// A hang would cost the whole time limit at each step of its reduction. Nothing says how long
/// another vendor's compiler or the start of a GPU may take.
std::optional<int64_t> patience_for(const Route& route, const Program& program) {
  constexpr double kLeastSeconds = 3;
  constexpr double kTimesTheUsual = 300;
  if (route.is_foreign || program.options.contains("cuda")) return std::nullopt;
  return static_cast<int64_t>(kLeastSeconds + kTimesTheUsual * route.nominal_seconds);
}

}  // namespace

std::string ProgramExamination::eager_module() const { return python::worker_module(program_, {}); }

Verdict ProgramExamination::second_opinion() {
  if (program_.options.contains("cuda"))
    return Verdict::not_tried("the built-in executor has no GPU");
  if (is_for_target(program_)) return Verdict::not_tried("only the target can run it");
  if (!program_.is_wrong) {
    References references(std::bind_front(builtin::reference_for, std::cref(program_)));
    return judge({eager(), builtin::run(program_).observation, references});
  }
  if (eager().outcome == Outcome::Raised) return Verdict::pass();
  return Verdict::fail({.kind = Kind::Exception},
                       {.detail = "eager accepts a program that is wrong on purpose"});
}

int64_t ProgramExamination::operator_calls(const Route& route) {
  const Program& program = passage_on(route).program();
  return std::ranges::count(program.scenario, Step(Call{})) *
         std::ranges::count_if(program.body, [](const Statement& statement) {
           return statement.op->category < Category::Python;
         });
}

std::string ProgramExamination::eager_reproducer(const Verdict& verdict) const {
  python::Check check = check_for(verdict);
  check.is_eager_only = true;
  return python::reproducer(program_, {}, check);
}

const Passage& ProgramExamination::passage_on(const Route& route) {
  return passages_.try_emplace(route.name, program_, route).first->second;
}

std::optional<Verdict> ProgramExamination::declined_by(const Route& route) {
  if (auto unmet = unmet_need(target(), route, terms(route))) return unmet;
  if (const std::string replaced = replaced_operator(route);
      !replaced.empty() && !calls(program_, replaced))
    return Verdict::not_tried("the program does not call the kernel's operator");
  if (route.is_foreign && uses_randomness(program_))
    return Verdict::not_tried("the backend may draw other random numbers");
  const Passage& passage = passage_on(route);
  if (program_.options.contains("cuda")) {
    if (const std::string reason = reason_against_cuda(passage, eager()); !reason.empty())
      return Verdict::not_tried(reason);
  }
  if (!passage.adapted.program) return Verdict::not_tried(passage.adapted.reason);
  if (may_squeeze_an_open_size(passage))
    return Verdict::not_tried("a graph takes a size that depends on data not to be 1");
  if (eager().outcome != run_once(python::worker_module(passage.program(), {})).outcome)
    return Verdict::not_tried("eager differs once it is adapted");
  return std::nullopt;
}

RunPtr ProgramExamination::run(const Route& route, const Request& request) {
  using Side = Request::Side;
  const Passage& passage = passage_on(route);
  const Program& program = passage.program();
  Observation seen;
  if (request.side == Side::Route) {
    const bool emulates = request.variation.matches_eager && !target().lacks(kPrecisionCasts);
    seen = run_module(
        python::worker_module(program, passage.compilation(emulates)), route.nominal_seconds,
        program.options.contains("stock_toolchain") ? Toolchain::Stock : Toolchain::Quick,
        patience_for(route, program));
  } else if (request.side == Side::Reference || request.side == Side::Repetition) {
    const std::string module = python::worker_module(program, {});
    seen = request.side == Side::Reference ? run_once(module) : run_module(module, 0);
    seen.uses_half = uses_half_precision(program);
  } else if (is_for_target(program) || program.options.contains("cuda")) {
    // A GPU has its own random numbers, and its own rules for autocast.
    return run_under_instrument(passage, request);
  } else {
    seen = builtin::reference_for(
        program, request.side == Side::Probe ? std::optional(request.probe) : std::nullopt);
  }
  return run_of(passage.comparable(std::move(seen)));
}

RunPtr ProgramExamination::run_under_instrument(const Passage& passage, const Request& request) {
  const std::string module =
      fmt::format("{}\nINSTRUMENT = '{}'\n", python::worker_module(passage.program(), {}),
                  instrument_for(request).dump());
  Run run = *run_of(passage.comparable(run_module(module, kInstrumentSeconds)));
  explain_hazards(run);
  return std::make_shared<Run>(std::move(run));
}

Verdict ProgramExamination::restated(const Route& route, Verdict failure, size_t /*step*/) {
  if (!uses_half_precision(passage_on(route).program())) return failure;
  return unless_rounding_is_open(target(), route, std::move(failure));
}

}  // namespace torchrift
