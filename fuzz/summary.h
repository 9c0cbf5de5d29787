#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "fuzz/schedule.h"
#include "observations/target.h"
#include "support/channel.h"

namespace torchrift {

using Counts = std::map<std::string, int64_t>;

/// A campaign in figures. docs/commands.md explains each.
struct Summary {
  /// 0 until the target has started.
  int64_t campaign_id = 0;
  Target target;
  uint64_t seed = 0;
  double seconds = 0;
  bool was_interrupted = false;

  int64_t cases = 0;
  /// Of those, the ones that reached a verdict on some route.
  int64_t judged = 0;
  /// And on a route that compiles.
  int64_t compiled = 0;
  Counts by_family;
  Counts by_route;
  Counts operators_by_route;
  Counts skips;
  /// By family and route: "pass", "fail", or the reason for a skip.
  std::map<std::string, std::map<std::string, Counts>> outcomes;
  /// Of the family `python`: "drawn", "reached" and "traced".
  Counts statements;
  /// Of the family `model`, by topic: the programs that have held under each condition.
  std::map<std::string, Counts> held;
  /// With `--base`: each changed line, and whether a program has reached it.
  std::optional<std::map<std::string, bool>> changed_lines;
  Counts invalid_reasons;
  int64_t invalid = 0;
  /// Of all programs, in order.
  uint64_t programs_digest = 0;

  std::set<std::string> finding_ids;
  std::set<std::string> new_finding_ids;
  int64_t discrepancies = 0;
  int64_t pending = 0;
  int64_t unconfirmed = 0;
  int64_t disputed = 0;

  /// Stored reproducers that were run, and those that were not.
  int64_t replayed = 0;
  int64_t not_replayed = 0;

  /// Of `cases`, the stored programs that were run again; of those, the ones that left the corpus.
  int64_t from_corpus = 0;
  int64_t distilled = 0;
  /// Stored cases and programs that this build cannot read.
  int64_t unreadable = 0;
  int64_t corpus = 0;
  int64_t features = 0;
  int64_t restarts = 0;
  Costs costs;
};

/// A sentence when eager has rejected unusually many programs, with the commonest reason.
std::optional<std::string> surge_of_invalid(const Summary& summary);

/// The changed lines that no program has reached, as `torch/file.py:12-15`.
std::vector<std::string> lines_not_reached(const Summary& summary);

Json json_of(const Summary& summary);
/// Adds a part of the same campaign, given as `json_of` makes it.
void add_shard(Summary& summary, const Json& shard);

}  // namespace torchrift
