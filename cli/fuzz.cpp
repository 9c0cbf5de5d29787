#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/duration.h"
#include "cli/findings.h"
#include "cli/outcome.h"
#include "fuzz/cluster.h"
#include "support/text.h"

namespace torchrift::cli {
namespace {

std::string listed(const Counts& counts) {
  std::vector<std::string> items;
  for (const auto& [name, count] : counts) items.push_back(fmt::format("{} {}", name, count));
  return join(items, ", ");
}

std::vector<std::string> warnings_of(const Summary& summary) {
  std::vector<std::string> warnings;
  if (const auto surge = surge_of_invalid(summary)) warnings.push_back(*surge);
  if (summary.unreadable > 0) {
    warnings.push_back(fmt::format("Set aside, and kept: {} that this torchrift cannot read",
                                   plural(summary.unreadable, "stored program")));
  }
  return warnings;
}

std::string status_of(const Summary& summary, const CampaignSettings& settings) {
  const std::string time = format_duration(summary.seconds) +
                           (settings.is_counted() ? "" : "/" + format_duration(settings.seconds));
  if (summary.target.python.empty())
    return time + "  starting PyTorch; a first start takes about a minute";
  return fmt::format("{}  {}  {} ({} new)  {} pending  {} features", time,
                     plural(summary.cases, "case"),
                     plural(std::ssize(summary.finding_ids), "finding"),
                     summary.new_finding_ids.size(), summary.pending, summary.features);
}

std::string headline_of(const Summary& summary) {
  return fmt::format("{} {} in {} on PyTorch {} ({}); {} invalid.",
                     summary.was_interrupted ? "Interrupted after" : "Ran",
                     plural(summary.cases, "program"), format_duration(summary.seconds),
                     summary.target.torch_version, listed(summary.by_route), summary.invalid);
}

void print_summary(const Summary& summary, const Digest& digest, const Options& options) {
  if (summary.cases == 0 && !summary.was_interrupted) {
    print("The time ran out before the first program was done. Give it more with --time.\n");
    return;
  }
  print("\n" + headline_of(summary) + "\n");
  if (summary.replayed + summary.not_replayed > 0) {
    print(fmt::format("Replayed {} of {}.\n", summary.replayed,
                      plural(summary.replayed + summary.not_replayed, "stored reproducer")));
  }
  if (summary.from_corpus > 0) {
    print(fmt::format("Ran {} of the corpus again; {} added nothing here, and left it.\n",
                      plural(summary.from_corpus, "program"), summary.distilled));
  }
  for (const std::string& warning : warnings_of(summary)) print(warning + ".\n");
  if (!summary.skips.empty()) print(fmt::format("Skipped: {}.\n", listed(summary.skips)));
  if (summary.unconfirmed > 0)
    print(fmt::format("Set aside: {} that did not repeat.\n", plural(summary.unconfirmed, "case")));
  if (summary.disputed > 0)
    print(fmt::format("Set aside: {} on which the built-in executor and eager disagree.\n",
                      plural(summary.disputed, "program")));

  std::vector<Finding> findings;
  for (const Digest::Entry& entry : digest.entries()) {
    if (summary.finding_ids.contains(entry.finding.id)) findings.push_back(entry.finding);
  }
  print(fmt::format("\n{}, {} new.\n", plural(std::ssize(findings), "finding"),
                    summary.new_finding_ids.size()));
  if (!findings.empty()) print(findings_table(findings));
  print(changes_of(digest));

  print("\nNext:\n");
  const auto suggest = [&](const std::string& arguments, const std::string& purpose) {
    print(fmt::format("  {}  # {}\n", command_line(options, arguments), purpose));
  };
  const std::string target =
      options.campaign.python.empty() ? "" : " --python " + shell_quote(options.campaign.python);
  if (!findings.empty()) {
    suggest("show " + findings[0].id, "read a finding");
    suggest("repro " + findings[0].id, "print its script");
    suggest("dashboard", "browse them all");
  }
  if (summary.pending > 0)
    suggest("reduce" + target, fmt::format("finish {}", plural(summary.pending, "pending case")));
  suggest("fuzz" + target,
          fmt::format("go on from the corpus of {}", plural(summary.corpus, "program")));
}

Summary run_with_status_line(const Options& options, Store& store) {
  const CampaignSettings& settings = options.campaign;
  StatusLine status;
  const CampaignHooks hooks{
      .is_interrupted = is_interrupted,
      .on_tick = [&](const Summary& summary) { status.update(status_of(summary, settings)); },
      .on_new_finding = [&](const Finding& finding) { status.say(announcement(finding)); },
      .on_notice = [&](const std::string& notice) { status.say(notice); }};
  return options.cluster.address.empty() ? run_campaign(settings, store, hooks)
                                         : run_on_cluster(settings, options.cluster, store, hooks);
}

}  // namespace

int fuzz(const Options& options) {
  const Suppressions suppressions = suppressions_of(options);
  Store store(options.database, Store::Mode::CreateIfMissing);
  catch_interrupts();
  const Summary summary = run_with_status_line(options, store);
  const Digest digest(store, summary.campaign_id, suppressions);
  if (options.json) {
    Json value = json_of(summary);
    value.update(digest.json());
    print_json(value);
    for (const std::string& warning : warnings_of(summary)) StatusLine().say(warning);
  } else {
    print_summary(summary, digest, options);
  }
  return conclude(options, digest, headline_of(summary));
}

}  // namespace torchrift::cli
