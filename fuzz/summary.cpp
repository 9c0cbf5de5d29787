#include "fuzz/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

namespace torchrift {

std::optional<std::string> surge_of_invalid(const Summary& summary) {
  constexpr int64_t kLeast = 5;
  constexpr int64_t kOneIn = 20;
  if (summary.invalid < kLeast || summary.invalid * kOneIn < summary.cases) return std::nullopt;
  const auto& [reason, count] = *std::ranges::max_element(
      summary.invalid_reasons, {}, [](const auto& entry) { return entry.second; });
  return fmt::format("Eager rejected {} of {} programs, which were not tested; {} with {}",
                     summary.invalid, summary.cases, count, reason);
}

std::vector<std::string> lines_not_reached(const Summary& summary) {
  std::map<std::string, std::set<int>> by_file;
  for (const auto& [place, is_reached] :
       summary.changed_lines.value_or(std::map<std::string, bool>{})) {
    const size_t colon = place.rfind(':');
    if (!is_reached) by_file[place.substr(0, colon)].insert(std::stoi(place.substr(colon + 1)));
  }
  std::vector<std::string> stretches;
  for (const auto& [file, lines] : by_file) {
    for (const int line : lines) {
      if (!lines.contains(line - 1)) {
        stretches.push_back(fmt::format("{}:{}", file, line));
      } else if (!lines.contains(line + 1)) {
        stretches.back() += fmt::format("-{}", line);
      }
    }
  }
  return stretches;
}

Json json_of(const Summary& summary) {
  Json value{{"python", summary.target.python},
             {"torch_version", summary.target.torch_version},
             {"pyro_version", summary.target.pyro_version},
             {"campaign", summary.campaign_id},
             {"replayed", summary.replayed},
             {"not_replayed", summary.not_replayed},
             {"seed", summary.seed},
             {"seconds", summary.seconds},
             {"interrupted", summary.was_interrupted},
             {"cases", summary.cases},
             {"judged", summary.judged},
             {"compiled", summary.compiled},
             {"by_family", summary.by_family},
             {"by_route", summary.by_route},
             {"operators_by_route", summary.operators_by_route},
             {"skips", summary.skips},
             {"outcomes", summary.outcomes},
             {"statements", summary.statements},
             {"held", summary.held},
             {"invalid", summary.invalid},
             {"invalid_reasons", summary.invalid_reasons},
             {"programs_digest", fmt::format("{:016x}", summary.programs_digest)},
             {"findings", summary.finding_ids.size()},
             {"finding_ids", summary.finding_ids},
             {"new_findings", summary.new_finding_ids.size()},
             {"discrepancies", summary.discrepancies},
             {"pending", summary.pending},
             {"unconfirmed", summary.unconfirmed},
             {"disputed", summary.disputed},
             {"from_corpus", summary.from_corpus},
             {"distilled", summary.distilled},
             {"unreadable", summary.unreadable},
             {"corpus", summary.corpus},
             {"features", summary.features},
             {"restarts", summary.restarts},
             {"work",
              {{"cheap", summary.costs.cheap},
               {"codegen", summary.costs.codegen},
               {"triage", summary.costs.triage}}}};
  if (const auto& lines = summary.changed_lines) {
    value.update({{"changed_lines", lines->size()},
                  {"changed_lines_reached", std::ranges::count(std::views::values(*lines), true)},
                  {"changed_lines_not_reached", lines_not_reached(summary)}});
  }
  return value;
}

void add_shard(Summary& summary, const Json& shard) {
  summary.target.python = shard.at("python");
  summary.target.torch_version = shard.at("torch_version");
  summary.target.pyro_version = shard.at("pyro_version");
  for (const auto& [key, total] : {std::pair{"cases", &summary.cases},
                                   {"judged", &summary.judged},
                                   {"invalid", &summary.invalid},
                                   {"discrepancies", &summary.discrepancies},
                                   {"unconfirmed", &summary.unconfirmed},
                                   {"disputed", &summary.disputed},
                                   {"replayed", &summary.replayed},
                                   {"not_replayed", &summary.not_replayed},
                                   {"restarts", &summary.restarts}})
    *total += shard.at(key).get<int64_t>();
  // A node may run an older release.
  summary.compiled += shard.value("compiled", int64_t{0});
  summary.from_corpus += shard.value("from_corpus", int64_t{0});
  summary.unreadable = std::max(summary.unreadable, shard.value("unreadable", int64_t{0}));
  for (const auto& [key, totals] : {std::pair{"by_family", &summary.by_family},
                                    {"by_route", &summary.by_route},
                                    {"skips", &summary.skips},
                                    {"invalid_reasons", &summary.invalid_reasons}}) {
    for (const auto& [name, count] : shard.at(key).get<Counts>()) (*totals)[name] += count;
  }
  for (const auto& [name, count] : shard.value("operators_by_route", Counts{}))
    summary.operators_by_route[name] += count;
  for (const auto& [name, count] : shard.value("statements", Counts{}))
    summary.statements[name] += count;
  for (const auto& [topic, counts] : shard.value("held", decltype(summary.held){})) {
    for (const auto& [name, count] : counts) summary.held[topic][name] += count;
  }
  for (const auto& [family, routes] : shard.at("outcomes").get<decltype(summary.outcomes)>()) {
    for (const auto& [route, results] : routes) {
      for (const auto& [result, count] : results) summary.outcomes[family][route][result] += count;
    }
  }
  summary.finding_ids.merge(shard.at("finding_ids").get<std::set<std::string>>());
  // Each shard counts what it started from, too.
  summary.corpus = std::max(summary.corpus, shard.at("corpus").get<int64_t>());
  summary.features = std::max(summary.features, shard.at("features").get<int64_t>());
  const Json& work = shard.at("work");
  summary.costs += {work.at("cheap"), work.at("codegen"), work.at("triage")};
}

}  // namespace torchrift
