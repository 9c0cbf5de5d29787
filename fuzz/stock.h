#pragma once

#include <deque>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "corpus/store.h"
#include "fuzz/messages.h"
#include "fuzz/summary.h"

namespace torchrift {

/// A campaign's corpus: what its jobs mutate, and the programs of other targets that wait to be run
/// on this one.
class Stock {
 public:
  /// With `distils`, a program that brings this target nothing new leaves the corpus.
  Stock(Store& store, int64_t target_id, const std::set<std::string>& families, bool distils,
        Summary& summary);

  /// All that the corpus has reached on this target.
  [[nodiscard]] std::vector<uint32_t> features() const {
    return {features_.begin(), features_.end()};
  }
  /// It only grows.
  [[nodiscard]] const std::vector<CorpusEntry>& shared() const { return shared_; }
  [[nodiscard]] size_t size() const { return summary_.corpus + waiting_.size(); }

  /// The one that has waited longest, while such programs have had less than their share of time.
  std::optional<CorpusEntry> take_waiting();
  void add(const Examined& examined);
  /// For each job to examine.
  void share(std::string program) { shared_.push_back({.program = std::move(program)}); }

 private:
  bool is_readable(const CorpusEntry& entry);

  Store& store_;
  int64_t target_id_;
  bool distils_;
  Summary& summary_;
  std::vector<CorpusEntry> shared_;
  std::unordered_set<uint32_t> features_;
  std::deque<CorpusEntry> waiting_;
  /// The hashes of those that were taken.
  std::unordered_set<uint64_t> taken_;
  double replay_seconds_ = 0;
};

}  // namespace torchrift
