#include "subjects/recording.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "observations/wire.h"
#include "subjects/examination.h"
#include "subjects/families.h"

namespace torchrift {
namespace {

struct NotRecorded : std::exception {};

}  // namespace

Json record_requests(const Pairing& pairing) {
  std::vector<std::string> modules;
  Worker recorder(Target{.torch_version = "2.99"}, [&](const std::string& module) {
    modules.push_back(module);
    return Observation{.compiled_graphs = 1};
  });
  pairing.program->examination(recorder)->on(*pairing.route);
  return {
      {"program", pairing.program->text()}, {"route", pairing.route->name}, {"modules", modules}};
}

Verdict judge_replies(const Json& record) {
  const std::vector<std::string> modules = record.at("modules");
  const std::vector<Observation> replies = record.at("replies");
  Worker player(record.at("target").get<Target>(), [&](const std::string& module) {
    const auto found = std::ranges::find(modules, module);
    if (found == modules.end()) throw NotRecorded();
    return replies.at(found - modules.begin());
  });
  try {
    return parse_subject(record.at("program").get<std::string>())
        ->examination(player)
        ->on(route_named(record.at("route")));
  } catch (const NotRecorded&) {
    return Verdict::not_tried("it takes another run to tell a fault from rounding");
  }
}

}  // namespace torchrift
