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

/// The largest few, and what the others come to.
std::string listed(const Counts& counts) {
  constexpr size_t kMostShown = 5;
  std::vector<std::pair<std::string, int64_t>> sorted(counts.begin(), counts.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second; });
  std::vector<std::string> items;
  int64_t others = 0;
  for (const auto& [name, count] : sorted) {
    if (items.size() < kMostShown) {
      items.push_back(fmt::format("{} {}", name, count));
    } else {
      others += count;
    }
  }
  if (others > 0) items.push_back(fmt::format("others {}", others));
  return join(items, ", ");
}

std::string conditions_held(const Summary& summary) {
  std::string text;
  for (const auto& [topic, counts] : summary.held) {
    std::vector<std::string> names;
    for (const auto& [name, count] : counts) names.push_back(name);
    if (topic.starts_with("size")) std::ranges::stable_sort(names, {}, &std::string::size);
    text += fmt::format("  {}: {}\n", topic, join(names, ", "));
  }
  return text.empty() ? "" : "Tried, and held:\n" + text;
}

std::string changes_reached(const Summary& summary) {
  constexpr size_t kMostShown = 20;
  if (!summary.changed_lines) return "";
  std::vector<std::string> missed = lines_not_reached(summary);
  if (missed.size() > kMostShown) {
    missed[kMostShown] = fmt::format("and {} more, which --json lists", missed.size() - kMostShown);
    missed.resize(kMostShown + 1);
  }
  return fmt::format("Reached {} of {}.{}{}\n",
                     std::ranges::count(std::views::values(*summary.changed_lines), true),
                     plural(std::ssize(*summary.changed_lines), "changed line"),
                     missed.empty() ? "" : " Not reached: ", join(missed, ", "));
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
  return fmt::format("{} {} in {} on PyTorch {}; {} invalid.",
                     summary.was_interrupted ? "Interrupted after" : "Ran",
                     plural(summary.cases, "program"), format_duration(summary.seconds),
                     summary.target.torch_version, summary.invalid);
}

void print_summary(const Summary& summary, const Digest& digest, const Options& options) {
  if (summary.cases == 0 && !summary.was_interrupted) {
    print("The time ran out before the first program was done. Give it more with --time.\n");
    return;
  }
  const std::vector<Finding> fresh = digest.news("new");
  print(fmt::format("\n{}, {} new.\n", plural(std::ssize(summary.finding_ids), "finding"),
                    fresh.size()));
  if (!fresh.empty()) print(findings_table(fresh));
  print(changes_of(digest));
  print("\n" + headline_of(summary) + "\n");
  print(fmt::format("Programs judged, by route: {}.\n", listed(summary.by_route)));
  if (summary.replayed + summary.not_replayed > 0) {
    print(fmt::format("Replayed {} of {}.\n", summary.replayed,
                      plural(summary.replayed + summary.not_replayed, "stored reproducer")));
  }
  if (summary.from_corpus > 0) {
    print(fmt::format("Ran {} of the corpus again; {} added nothing here, and left it.\n",
                      plural(summary.from_corpus, "program"), summary.distilled));
  }
  for (const std::string& warning : warnings_of(summary)) print(warning + ".\n");
  print(conditions_held(summary) + changes_reached(summary));
  if (!summary.skips.empty()) print(fmt::format("Skipped: {}.\n", listed(summary.skips)));
  if (summary.unconfirmed > 0)
    print(fmt::format("Set aside: {} that did not repeat.\n", plural(summary.unconfirmed, "case")));
  if (summary.disputed > 0)
    print(fmt::format("Set aside: {} on which the built-in executor and eager disagree.\n",
                      plural(summary.disputed, "program")));

  std::vector<Finding> findings = digest.news("regressed");
  findings.insert(findings.end(), fresh.begin(), fresh.end());
  print("\nNext:\n");
  const auto suggest = [&](const std::string& arguments, const std::string& purpose) {
    print(fmt::format("  {}  # {}\n", command_line(options, arguments), purpose));
  };
  const std::string target =
      options.campaign.python.empty() ? "" : " --python " + shell_quote(options.campaign.python);
  if (!findings.empty()) {
    suggest("show " + findings[0].id, "read a finding");
    suggest("repro " + findings[0].id, "print its script");
  }
  if (!summary.finding_ids.empty()) suggest("dashboard", "browse them all");
  if (summary.pending > 0)
    suggest("reduce" + target, fmt::format("finish {}", plural(summary.pending, "pending case")));
  const std::string& model = options.campaign.model;
  suggest("fuzz" + target + (model.empty() ? "" : " --model " + shell_quote(model)),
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
  return conclude(options, digest, trim(headline_of(summary) + " " + changes_reached(summary)));
}

}  // namespace torchrift::cli
