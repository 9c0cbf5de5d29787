#include "trial/instruments.h"

#include <nlohmann/json.hpp>

#include "program/hazard.h"
#include "program/operator.h"

namespace torchrift {
namespace {

/// By hazard, the operators that have it.
const Json& operators_by_hazard() {
  static const Json kTable = [] {
    Json table = Json::object();
    for (const Hazard hazard : {Hazard::Ties, Hazard::DuplicateIndices, Hazard::PartialProduct}) {
      for (const Operator& op : operators()) {
        if (op.has(hazard)) table[name_of(hazard)].push_back(aten_name(op));
      }
    }
    return table;
  }();
  return kTable;
}

}  // namespace

Json instrument_for(const Request& request) {
  if (request.side == Request::Side::Float64) return {{"name", "float64"}};
  if (request.side != Request::Side::Probe) return {{"name", ""}};
  return {{"name", "probe"},
          {"number", request.probe.number},
          {"direction", request.probe.direction()},
          {"ulps", request.probe.ulps},
          {"hazards", operators_by_hazard()}};
}

Json runtime_request(const Request& request, const std::filesystem::path& spool) {
  const Focus& focus = request.variation.focus;
  const auto& switched_off = request.variation.switched_off;
  return {{"instrument", instrument_for(request)},
          {"focus", {{"layers", focus.layers}, {"calls", focus.calls}}},
          {"switched_off", switched_off ? Json(*switched_off) : Json()},
          {"matches_eager", request.variation.matches_eager},
          {"answers_as_compiled", request.variation.answers_as_compiled},
          {"is_whole", request.variation.is_whole},
          {"spool", spool}};
}

void explain_hazards(Run& run) {
  for (RunStep& step : run.steps) {
    for (std::string& name : step.observation.hazards) {
      if (const std::optional<Hazard> hazard = parse_hazard(name))
        name = "PyTorch leaves it open: " + std::string(reason_of(*hazard));
    }
  }
}

}  // namespace torchrift
