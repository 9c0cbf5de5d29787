#include "subjects/examination.h"

#include <fmt/format.h>

namespace torchrift {

std::optional<Verdict> Examination::Stages::declined_by(const Route& route) {
  if (route.name != kEagerStage) return examination_.declined_by(route);
  const Observation& plain = examination_.eager();
  const bool is_ordinary = plain.outcome == Outcome::Raised &&
                           plain.failure.message.find("INTERNAL ASSERT") == std::string::npos;
  if (is_ordinary) return Verdict::not_tried("eager rejects it");
  if (plain.outcome == Outcome::OutOfMemory) return Verdict::not_tried("it needs too much memory");
  return std::nullopt;
}

Terms Examination::Stages::terms(const Route& route) {
  return route.name == kEagerStage ? Terms{} : examination_.terms(route);
}

RunPtr Examination::Stages::run(const Route& route, const Request& request) {
  if (route.name != kEagerStage) {
    const bool is_route = request.side == Request::Side::Route;
    examination_.worker_.switch_off(is_route ? request.variation.switched_off : std::nullopt);
    RunPtr run = examination_.run(route, request);
    examination_.worker_.switch_off(std::nullopt);
    return run;
  }
  // All that eager is held to is that it comes to an end.
  Observation ending{.snapshots = {{.name = "it ends", .type = "bool"}}};
  if (request.side == Request::Side::Route && examination_.eager().outcome != Outcome::Returned)
    ending = {.outcome = examination_.eager().outcome, .failure = examination_.eager().failure};
  return run_of(std::move(ending));
}

Verdict Examination::Stages::restated(const Route& route, Verdict failure, size_t step) {
  if (route.name == kEagerStage) return failure;
  // However soon the run was given up, its reproducer must outlast the whole limit.
  if (failure.symptom.kind == Kind::Hang)
    failure.evidence.limit = examination_.worker_.time_limit();
  return examination_.restated(route, std::move(failure), step);
}

std::string Examination::eager_reproducer(const Verdict& verdict) const {
  const std::string alarm =
      verdict.symptom.kind != Kind::Hang
          ? ""
          : fmt::format("import faulthandler\nfaulthandler.dump_traceback_later({}, exit=True)\n",
                        verdict.evidence.limit);
  return fmt::format("{}\n\n{}main(lambda step, **values: None)\n", eager_module(), alarm);
}

}  // namespace torchrift
