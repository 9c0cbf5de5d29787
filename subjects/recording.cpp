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
  const auto examination = pairing.program->examination(recorder);
  examination->eager();
  examination->on(*pairing.route);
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
    const SubjectPtr program = parse_subject(record.at("program").get<std::string>());
    const auto examination = program->examination(player);
    const Observation& eager = examination->eager();
    if (eager.outcome == Outcome::Raised && !program->may_raise(eager.failure))
      return Verdict::not_tried("eager rejects it");
    return examination->on(route_named(record.at("route")));
  } catch (const NotRecorded&) {
    return Verdict::not_tried("it takes another run to tell a fault from rounding");
  }
}

}  // namespace torchrift
