#include "triage/retest.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/console.h"
#include "cli/outcome.h"
#include "corpus/finding_json.h"
#include "corpus/heartbeat.h"
#include "fuzz/selection.h"
#include "support/text.h"

namespace torchrift::cli {

int retest(const Options& options) {
  const Suppressions suppressions = suppressions_of(options);
  Store store(options.database, Store::Mode::MustExist);
  std::vector<Finding> findings = options.words.empty() ? store.findings() : std::vector<Finding>{};
  for (const std::string& id : options.words) findings.push_back(store.finding(id));

  ScriptWorker worker(replay_settings(options.campaign));
  const Target target = worker.target();
  const int64_t campaign = store.begin_campaign("retest", store.target_id(target), Json::object());
  Json not_run = Json::object();
  size_t done = 0;
  int64_t failing = 0;
  Heartbeat heartbeat(store, campaign);
  const auto beat = [&] { heartbeat.beat({{"replayed", done}, {"to_replay", findings.size()}}); };
  worker.on_progress = [&](int64_t) { beat(); };
  for (StatusLine status; const Finding& finding : findings) {
    status.update(fmt::format("retesting {} of {}", done + 1, findings.size()));
    beat();
    const Retested result = torchrift::retest(worker, finding);
    ++done;
    if (result.sighting) {
      failing += result.sighting->result == Sighting::Result::Gone ? 0 : 1;
      store.add_sighting(campaign, finding.id, *result.sighting);
    } else {
      not_run[finding.id] = result.reason;
      status.say(fmt::format("{} is not run: {}", finding.id, result.reason));
    }
  }
  const Digest digest(store, campaign, suppressions);
  Json summary{{"campaign", campaign},
               {"torch_version", target.torch_version},
               {"replayed", digest.entries().size()},
               {"not_replayed", not_run.size()},
               {"still_failing", failing}};
  store.end_campaign(campaign, summary);

  const std::string headline = fmt::format("Ran {} under PyTorch {}; still failing: {}.",
                                           plural(std::ssize(digest.entries()), "reproducer"),
                                           target.torch_version, failing);
  if (options.json) {
    summary.update(digest.json());
    summary.update({{"not_run", not_run}, {"findings", Json::array()}});
    for (const Digest::Entry& entry : digest.entries())
      summary["findings"].push_back(overview_of(entry.finding));
    print_json(summary);
  } else {
    print(headline + "\n" + changes_of(digest));
  }
  return conclude(options, digest, headline);
}

}  // namespace torchrift::cli
