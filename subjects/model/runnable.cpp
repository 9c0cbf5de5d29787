#include "subjects/model/runnable.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "observations/wire.h"
#include "routes/capabilities.h"
#include "support/error.h"
#include "support/text.h"
#include "trial/instruments.h"

namespace torchrift {

ModelRunnable::ModelRunnable(const Json& facts, Runner runner)
    : harness_{.callee = "model",
               .is_module = facts.at("is_module"),
               .arguments = {{.name = "*inputs", .is_tensor = false}},
               .options = {"inference_mode"},
               .is_users = true,
               .more_settings = "**settings"},
      target_{.capabilities = facts.value("capabilities", std::map<std::string, bool>{})},
      runner_(std::move(runner)) {}

std::vector<Submodule> ModelRunnable::layers(const Route& /*route*/, int /*calls*/) {
  return read_run(runner_({{"lists_layers", true}}), nullptr).layers;
}

std::optional<Verdict> ModelRunnable::declined_by(const Route& route) {
  return unmet_need(target_, route, terms(route));
}

Terms ModelRunnable::terms(const Route& route) { return terms_for_users_code(route); }

RunPtr ModelRunnable::run(const Route& route, const Request& request) {
  const Terms promised = terms(route);
  const std::filesystem::path spool = folder_.path() / "spool";
  Json message = runtime_request(request, spool);
  message.update(
      {{"with_gradients", promised.keeps_autograd}, {"with_state", promised.follows_state}});
  const auto run_it = [&] {
    const Json reply = runner_(message);
    auto run = std::make_shared<Run>(read_run(reply, std::make_shared<Spool>(spool)));
    explain_hazards(*run);
    return run;
  };
  if (request.side == Request::Side::Route) {
    const python::Compilation compilation = route.spell(harness_);
    message["route"] = {{"imports", compilation.imports},
                        {"lines", compilation.lines},
                        {"expression", compilation.expression},
                        {"needs_module", promised.needs_module},
                        {"takes_options", route.generates_code || route.is_foreign},
                        {"records_one_run", promised.records_one_run}};
    return run_it();
  }
  message.update(
      {{"matches_eager", false}, {"is_reference", request.side == Request::Side::Reference}});
  RunPtr& known = references_[dump(message)];
  if (!known) known = run_it();
  return known;
}

std::vector<const Route*> model_routes(const std::vector<std::string>& names) {
  std::vector<const Route*> chosen;
  std::vector<std::string> known;
  for (const Route& route : routes()) {
    if (!route.runs_programs() || route.is_optional) continue;
    known.push_back(route.name);
    if (std::ranges::count(names, route.name) > 0) chosen.push_back(&route);
  }
  for (const std::string& name : names) {
    if (name.starts_with(kBackendPrefix)) {
      if (std::ranges::count(chosen, &route_named(name)) == 0) chosen.push_back(&route_named(name));
    } else if (std::ranges::count(known, name) == 0) {
      throw UserError(fmt::format("unknown route '{}'; the routes are {} and {}NAME", name,
                                  join(known, ", "), kBackendPrefix));
    }
  }
  return chosen;
}

}  // namespace torchrift
