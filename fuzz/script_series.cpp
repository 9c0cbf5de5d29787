#include "fuzz/script_series.h"

#include "fuzz/selection.h"
#include "support/error.h"
#include "support/text.h"

namespace torchrift {

ScriptSeries::ScriptSeries(const CampaignSettings& settings)
    : seed_(settings.seed), uses_cuda_(settings.uses_cuda) {
  for (const std::string& family : settings.families) {
    if (family_named(family).is_of_scripts)
      throw UserError("only a run can tell a whole model's rounding; use `fuzz --family " + family +
                      "`");
    for (const std::string& route : settings.routes) {
      if (route_named(route).is_optional && names_every_route(settings)) continue;
      if (family_named(family).sample()->takes(route_named(route)))
        turns_.emplace_back(&family_named(family), &route_named(route));
    }
  }
  if (turns_.empty()) throw UserError("none of these routes takes these families");
}

ScriptSeries::Item ScriptSeries::next() {
  const size_t index = seen_.size();
  // A route that takes seconds gets its turn as rarely as in a campaign.
  const auto sits_out = [&](size_t turn) {
    const Route& route = *turns_[turn % turns_.size()].second;
    return route.generates_code && turn / turns_.size() % route.period != 0;
  };
  while (sits_out(turn_)) ++turn_;
  const auto [family, route] = turns_[turn_++ % turns_.size()];
  Rng rng = Rng::stream(seed_, index);
  while (true) {
    SubjectPtr program = family->generate(rng);
    if (uses_cuda_) program = program->on_cuda(rng);
    std::optional<std::string> script =
        program->takes(*route) ? program->self_checking_script(*route) : std::nullopt;
    if (script && seen_.insert(stable_hash(*script)).second)
      return {std::move(program), route, std::move(*script)};
  }
}

}  // namespace torchrift
