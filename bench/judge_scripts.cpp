// judge_scripts SEED INDEX...: what the oracles say of those scripts of `generate --seed SEED`.

#include <fmt/format.h>

#include <set>
#include <span>

#include "fuzz/script_series.h"
#include "subjects/examination.h"

int main(int argc, char** argv) {
  using namespace torchrift;
  if (argc < 3) return 2;
  CampaignSettings settings{.seed = std::stoull(argv[1])};
  settings.families = usual_families();
  for (const Route& route : routes()) settings.routes.push_back(route.name);
  std::set<int> wanted;
  for (const char* index : std::span(argv + 2, argv + argc)) wanted.insert(std::stoi(index));

  Worker worker({});
  ScriptSeries series(settings);
  for (int index = 0; index <= *wanted.rbegin(); ++index) {
    const ScriptSeries::Item item = series.next();
    if (!wanted.contains(index)) continue;
    const Verdict verdict = item.program->examination(worker)->on(*item.route);
    fmt::println("{} {} {}{}", index, verdict.failed() ? "discrepancy" : "none", verdict.reason,
                 verdict.evidence.detail);
  }
}
