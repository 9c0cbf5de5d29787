#include "fuzz/stock.h"

#include <algorithm>
#include <ranges>

#include "program/text.h"
#include "subjects/families.h"
#include "support/text.h"

namespace torchrift {
namespace {

constexpr double kReplayShare = 0.2;
/// A job starts from those that have reached most. It knows the features of the others too.
constexpr size_t kMostShared = 2000;

}  // namespace

Stock::Stock(Store& store, int64_t target_id, const std::set<std::string>& families, bool distils,
             Summary& summary)
    : store_(store), target_id_(target_id), distils_(distils), summary_(summary) {
  std::vector<CorpusEntry> known;
  for (CorpusEntry& entry : store.corpus(target_id)) {
    const bool is_of_a_family =
        std::ranges::count(torchrift::families(), entry.family, &Family::name) > 0;
    if (!families.contains(entry.family)) {
      summary_.unreadable += is_of_a_family ? 0 : 1;
    } else if (entry.features.empty()) {
      waiting_.push_back(std::move(entry));
    } else {
      known.push_back(std::move(entry));
    }
  }
  if (known.size() > kMostShared) {
    std::ranges::stable_sort(known, std::greater(),
                             [](const CorpusEntry& entry) { return entry.features.size(); });
  }
  for (CorpusEntry& entry : known) {
    const bool is_shared = shared_.size() < kMostShared;
    if (is_shared && !is_readable(entry)) continue;
    ++summary_.corpus;
    features_.insert(entry.features.begin(), entry.features.end());
    if (is_shared) shared_.push_back(std::move(entry));
  }
  summary_.features = std::ssize(features_);
}

bool Stock::is_readable(const CorpusEntry& entry) {
  try {
    parse_subject(entry.program);
    return true;
  } catch (const ParseError&) {
    ++summary_.unreadable;
    return false;
  }
}

std::optional<CorpusEntry> Stock::take_waiting() {
  const double spent = summary_.costs.cheap + summary_.costs.codegen;
  // Those on their way are charged as an average program.
  const auto unreported = static_cast<double>(std::ssize(taken_));
  const double expected = (unreported + 1) * spent / static_cast<double>(summary_.cases + 1);
  if (replay_seconds_ + expected >= kReplayShare * spent) return std::nullopt;
  while (!waiting_.empty()) {
    CorpusEntry entry = std::move(waiting_.front());
    waiting_.pop_front();
    if (!is_readable(entry)) continue;
    // Now, so that one which this target cannot run does not come first every night.
    store_.send_to_the_back(entry.program);
    taken_.insert(stable_hash(entry.program));
    return entry;
  }
  return std::nullopt;
}

void Stock::add(const Examined& examined) {
  const CorpusEntry& entry = examined.entry;
  if (taken_.erase(stable_hash(entry.program)) > 0) {
    ++summary_.from_corpus;
    replay_seconds_ += examined.costs.cheap + examined.costs.codegen;
    const bool has_passed = !examined.discrepancy &&
                            std::ranges::count(std::views::values(examined.results), "pass") > 0;
    if (distils_ && has_passed && entry.features.empty()) {
      store_.remove_from_corpus(entry.program);
      ++summary_.distilled;
    }
  }
  if (entry.features.empty()) return;
  store_.add_to_corpus(target_id_, entry);
  features_.insert(entry.features.begin(), entry.features.end());
  summary_.features = std::ssize(features_);
  ++summary_.corpus;
  shared_.push_back(entry);
}

}  // namespace torchrift
