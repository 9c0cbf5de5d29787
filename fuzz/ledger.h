#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "corpus/store.h"
#include "fuzz/steering.h"
#include "fuzz/summary.h"
#include "triage/triage.h"

namespace torchrift {

/// Follows each case from its discovery to a finding. Every change is in the store
/// before it is announced.
class Ledger {
 public:
  using Announce = std::function<void(const Finding&)>;

  /// Keeps `summary` up to date.
  Ledger(Store& store, int64_t campaign_id, Summary& summary, Announce on_new_finding);

  /// Takes over the cases that earlier campaigns left pending on any target, as far as this one
  /// `can_run` them. Returns a line for each that cannot be read, and is set aside.
  std::vector<std::string> take_over(const std::function<bool(const Case&)>& can_run);

  /// Each program that ran, whatever came of it.
  void count(const Essentials& parts);
  void add(Case item, const std::optional<ObservedPair>& observed);
  void add_dispute(const Case& item);
  /// What running a finding's reproducer showed.
  void add_sighting(const Finding& finding, const Sighting& sighting);

  /// The pending case that promises most for its cost, now marked as taken.
  std::optional<Case> take();
  void save_progress(int64_t case_id, const std::string& reduced);
  void settle(int64_t case_id, const TriageResult& result, double seconds);
  /// Its job died. A case that kills several is set aside.
  void give_back(int64_t case_id);

  [[nodiscard]] const std::vector<Finding>& findings() const { return findings_; }
  [[nodiscard]] std::vector<Avoided> recurring_causes() const;

 private:
  struct Pending {
    Case item;
    Essentials parts;
    bool is_taken = false;
    int deaths = 0;
  };

  [[nodiscard]] std::map<std::string, double> suspicion_by_operator() const;
  void enqueue(const Case& item);
  [[nodiscard]] const Finding* finding_identified_by(const Symptom& symptom) const;
  void join(int64_t case_id, const std::string& finding_id);
  void set_aside(int64_t case_id, const std::string& reason);
  void remove(int64_t case_id);

  Store& store_;
  int64_t campaign_id_;
  Summary& summary_;
  Announce on_new_finding_;
  std::vector<Finding> findings_;
  std::map<int64_t, Pending> pending_;
  std::map<std::string, int64_t> programs_by_operator_;
  /// By family, for errors and for wrong results: the seconds of this campaign's triage,
  /// over their share.
  std::map<std::pair<std::string, bool>, double> clocks_;
};

}  // namespace torchrift
