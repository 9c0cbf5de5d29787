#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "check/filing.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/findings.h"
#include "cli/scripts.h"
#include "corpus/heartbeat.h"
#include "fuzz/explorer.h"
#include "fuzz/health.h"
#include "fuzz/ledger.h"
#include "fuzz/messages.h"
#include "subjects/network/passage.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/text.h"

namespace torchrift::cli {
namespace {

using Outcome = TriageResult::Outcome;

/// True once `--time` has passed, or after Ctrl-C.
std::function<bool()> stop_condition(const Options& options) {
  catch_interrupts();
  return [seconds = options.campaign.seconds, started = now()] {
    return is_interrupted() || (seconds > 0 && now() - started > seconds);
  };
}

void warm_up_for(Worker& worker, const std::vector<Case>& cases) {
  std::set<std::string> families;
  std::set<std::string> stages;
  for (const Case& item : cases) {
    families.insert(item.family);
    if (item.symptom.stage != kEagerStage) stages.insert(item.symptom.stage);
  }
  if (stages.empty()) return;
  warm_up(worker, select({.families = {families.begin(), families.end()},
                          .routes = {stages.begin(), stages.end()}},
                         worker));
}

int reduce_finding(const Options& options, Store& store, const std::string& id) {
  Finding finding = store.finding(id);
  if (finding.family == scripts::kFamily)
    return reduce_script_finding(options, store, finding, finding.reduced);
  if (finding.family == network::kFamily && finding.symptom.stage != kEagerStage) {
    const network::Passage passage(network::parse_network(finding.reduced),
                                   route_named(finding.symptom.stage));
    return reduce_script_finding(options, store, finding, passage.script());
  }
  const size_t lines_before = count_nonblank_lines(finding.reproducer);
  const auto should_stop = stop_condition(options);
  CampaignSettings settings = options.campaign;
  settings.uses_cuda = parse_subject(finding.reduced)->needs() == "cuda";
  Worker worker(worker_options(settings));
  warm_up_for(worker, {{.family = finding.family, .symptom = finding.symptom}});
  TriageResult result;
  {
    StatusLine status;
    int64_t queries = 0;
    result = torchrift::triage(
        worker, {.symptom = finding.symptom, .reduced = finding.reduced}, {},
        {.should_stop =
             [&] {
               status.update(fmt::format("reducing {}: query {}", finding.id, ++queries));
               return should_stop();
             },
         .keeps_symptom = true});
  }
  if (result.outcome == Outcome::Unconfirmed) {
    throw UserError(fmt::format("{} cannot be reduced under PyTorch {}: {}", finding.id,
                                worker.target().torch_version, result.reason));
  }
  // A paused reduction is printed, but only what failed in a fresh process is stored.
  if (result.outcome == Outcome::Reduced) {
    result.finding.id = finding.id;
    result.finding.case_id = finding.case_id;
    store.replace_reproducer(result.finding, result.observed);
  }
  const std::string& script = result.finding.reproducer;
  if (!options.output.empty()) write_file(options.output, script);
  if (options.json) {
    print_json({{"id", finding.id},
                {"lines_before", lines_before},
                {"lines_after", count_nonblank_lines(script)},
                {"queries", result.queries},
                {"complete", result.outcome == Outcome::Reduced},
                {"reproducer", script}});
    return 0;
  }
  if (options.output.empty()) print(script);
  StatusLine().say(fmt::format("{} lines, from {}; queries: {}", count_nonblank_lines(script),
                               lines_before, result.queries));
  return 0;
}

int reduce_pending(const Options& options, Store& store) {
  if (!options.output.empty()) throw UserError("-o needs the id of a finding");
  Summary summary;
  size_t lines_before = 0;
  size_t lines_after = 0;
  int64_t queries = 0;
  if (store.pending_count() > 0) {
    StatusLine status;
    const auto should_stop = stop_condition(options);
    Worker worker(worker_options(options.campaign));
    summary.target = worker.target();
    const int64_t target_id = store.target_id(worker.target());
    const int64_t campaign_id =
        store.begin_campaign("reduce", target_id, json_of(options.campaign));
    Ledger ledger(store, campaign_id, summary,
                  [&](const Finding& finding) { status.say(announcement(finding)); });
    Heartbeat heartbeat(store, campaign_id);
    std::vector<Case> cases;
    const auto can_run = [&](const Case& item) {
      for (const std::string& module :
           {parse_subject(item.reduced)->needs(), route_named(item.symptom.stage).needs}) {
        if (!module.empty() && !worker.has_module(module)) return false;
      }
      cases.push_back(item);
      return true;
    };
    for (const std::string& problem : ledger.take_over(can_run)) status.say(problem);
    warm_up_for(worker, cases);
    while (!should_stop()) {
      const std::optional<Case> item = ledger.take();
      if (!item) break;
      const TriageResult result = torchrift::triage(
          worker, *item, ledger.findings(),
          {.should_stop =
               [&] {
                 status.update(
                     fmt::format("{} pending  {}", summary.pending,
                                 plural(std::ssize(summary.new_finding_ids), "new finding")));
                 heartbeat.beat(json_of(summary));
                 return should_stop();
               },
           .require_working = [&](const Route& route) { require_working(worker, route); },
           .on_progress =
               [&](const std::string& reduced) { ledger.save_progress(item->id, reduced); }});
      ledger.settle(item->id, result, result.nominal_seconds);
      queries += result.queries;
      if (result.outcome != Outcome::Reduced) continue;
      lines_before += result.lines_before;
      lines_after += count_nonblank_lines(result.finding.reproducer);
    }
    store.end_campaign(campaign_id, json_of(summary));
  }
  const int64_t pending = store.pending_count();
  if (options.json) {
    print_json({{"lines_before", lines_before},
                {"lines_after", lines_after},
                {"queries", queries},
                {"new_findings", summary.new_finding_ids.size()},
                {"unreadable", summary.unreadable},
                {"pending", pending}});
    return 0;
  }
  print(fmt::format("{}; {} pending. To see all: {}\n",
                    plural(std::ssize(summary.new_finding_ids), "new finding"),
                    plural(pending, "case"), command_line(options, "list")));
  if (pending > summary.pending)
    print(fmt::format("{} cannot run on this target; name another with --python.\n",
                      plural(pending - summary.pending, "pending case")));
  return 0;
}

}  // namespace

int reduce(const Options& options) {
  if (options.id && names_a_file(*options.id)) return reduce_file(options);
  if (!options.script.test.empty()) throw UserError("--test needs a script's file");
  Store store(options.database, Store::Mode::MustExist);
  return options.id ? reduce_finding(options, store, *options.id) : reduce_pending(options, store);
}

}  // namespace torchrift::cli
