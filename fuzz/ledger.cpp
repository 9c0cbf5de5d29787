#include "fuzz/ledger.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <tuple>

#include "fuzz/schedule.h"
#include "routes/routes.h"
#include "subjects/families.h"
#include "support/text.h"
#include "triage/cause.h"

namespace torchrift {
namespace {

constexpr int kMostDeaths = 2;
/// Assumed of each operator, so that one case among two programs says little.
constexpr double kInnocentPrograms = 20;
constexpr int64_t kCasesOfARecurringCause = 3;
/// Against that of wrong results, which users cannot find by themselves.
constexpr double kShareOfErrors = 0.4;

std::pair<std::string, bool> queue_of(const Case& item) {
  return {item.family, is_silent(item.symptom.kind)};
}

auto key_of(const Symptom& symptom) {
  return std::tie(symptom.kind, symptom.stage, symptom.type, symptom.frame, symptom.message);
}
using SymptomKey = decltype(key_of({}));

}  // namespace

Ledger::Ledger(Store& store, int64_t campaign_id, Summary& summary, Announce on_new_finding)
    : store_(store),
      campaign_id_(campaign_id),
      summary_(summary),
      on_new_finding_(std::move(on_new_finding)),
      findings_(store.findings()) {
  // A case of a fixed one must be reduced anew, to a reproducer that fails.
  std::erase_if(findings_, [](const Finding& finding) { return finding.status == "fixed"; });
}

std::vector<std::string> Ledger::take_over(const std::function<bool(const Case&)>& can_run) {
  std::vector<std::string> problems;
  for (Case& item : store_.pending_cases()) {
    try {
      if (item.unreadable.empty()) route_named(item.symptom.stage);
      parse_subject(item.reduced);
    } catch (const std::runtime_error& error) {
      item.unreadable = error.what();
    }
    store_.set_readable(item.id, item.unreadable.empty());
    if (item.unreadable.empty()) {
      if (can_run(item)) enqueue(item);
      continue;
    }
    ++summary_.unreadable;
    problems.push_back(fmt::format("case {} cannot be read, and is set aside: {}", item.id,
                                   shorten(item.unreadable, 200)));
  }
  return problems;
}

void Ledger::count(const Essentials& parts) {
  for (const std::string& name : parts.operators) ++programs_by_operator_[name];
}

/// The share of its programs that wait as cases. A guilty operator has far more than a bystander.
std::map<std::string, double> Ledger::suspicion_by_operator() const {
  std::map<std::string, double> shares;
  for (const Pending& entry : std::views::values(pending_)) {
    for (const std::string& name : entry.parts.operators) ++shares[name];
  }
  for (auto& [name, share] : shares) {
    const auto programs = programs_by_operator_.find(name);
    // Cases from an earlier campaign have no programs in this one.
    const double seen =
        programs == programs_by_operator_.end() ? 0 : static_cast<double>(programs->second);
    share /= std::max(seen, share) + kInnocentPrograms;
  }
  return shares;
}

void Ledger::add(Case item, const std::optional<ObservedPair>& observed) {
  ++summary_.discrepancies;
  item.id = store_.add_case(campaign_id_, item, observed);
  enqueue(item);
}

void Ledger::add_dispute(const Case& item) {
  ++summary_.disputed;
  store_.set_aside(store_.add_case(campaign_id_, item, std::nullopt), "disputed",
                   "the other side is the built-in executor");
}

void Ledger::add_sighting(const Finding& finding, const Sighting& sighting) {
  store_.add_sighting(campaign_id_, finding.id, sighting);
  std::erase_if(findings_, [&](const Finding& other) { return other.id == finding.id; });
  if (sighting.result != Sighting::Result::Gone) findings_.push_back(finding);
}

std::vector<Avoided> Ledger::recurring_causes() const {
  std::vector<Avoided> causes;
  for (const Finding& finding : findings_) {
    if (finding.count >= kCasesOfARecurringCause)
      causes.push_back({finding.essentials, finding.symptom.stage, finding.stages, finding.count});
  }
  return causes;
}

void Ledger::enqueue(const Case& item) {
  if (const Finding* known = finding_identified_by(item.symptom);
      known != nullptr && !item.is_split) {
    join(item.id, known->id);
    return;
  }
  pending_[item.id] = {item, all_parts_of(*parse_subject(item.reduced))};
  summary_.pending = std::ssize(pending_);
}

const Finding* Ledger::finding_identified_by(const Symptom& symptom) const {
  if (!identifies_cause(symptom)) return nullptr;
  const auto known = std::ranges::find_if(findings_, [&](const Finding& finding) {
    return is_the_same_error(symptom, finding.symptom);
  });
  if (known != findings_.end()) return &*known;
  // The same error from the same place, on a route that this one builds on.
  for (const std::string& stage : route_named(symptom.stage).builds_on) {
    Symptom earlier = symptom;
    earlier.stage = stage;
    if (const Finding* finding = finding_identified_by(earlier)) return finding;
  }
  return nullptr;
}

std::optional<Case> Ledger::take() {
  std::vector<Symptom> in_hand;
  for (const Pending& entry : std::views::values(pending_)) {
    if (entry.is_taken) in_hand.push_back(entry.item.symptom);
  }
  std::map<SymptomKey, int64_t> cases;
  for (const Pending& entry : std::views::values(pending_)) ++cases[key_of(entry.item.symptom)];
  const std::map<std::string, double> suspicion = suspicion_by_operator();
  // Lower is sooner: what is not dear, the queue that is furthest behind its share, cheap stages,
  // wrong results, what no recurring cause explains, a symptom with few findings yet, the symptom
  // with most cases, and then the case with the most suspect operator, since its finding may settle
  // them all.
  const auto rank = [&](const Pending& entry) {
    const Symptom& symptom = entry.item.symptom;
    const bool looks_known = std::ranges::any_of(findings_, [&](const Finding& finding) {
      const bool needs_more_cases =
          finding.count < kCasesOfARecurringCause && !route_named(symptom.stage).generates_code;
      return may_share_cause(finding, symptom, entry.parts) && !needs_more_cases;
    });
    double suspect = 0;
    for (const std::string& name : entry.parts.operators)
      suspect = std::max(suspect, suspicion.at(name));
    const bool is_dear = builds_packages(&route_named(symptom.stage)) || symptom.kind == Kind::Hang;
    return std::tuple(is_dear, clocks_[queue_of(entry.item)],
                      route_named(symptom.stage).generates_code, !is_silent(symptom.kind),
                      entry.item.attempts / 2, looks_known,
                      std::ranges::count(findings_, symptom, &Finding::symptom),
                      -cases[key_of(symptom)], -suspect, entry.item.reduced.size());
  };
  std::optional<std::invoke_result_t<decltype(rank), const Pending&>> best_rank;
  Pending* best = nullptr;
  for (Pending& entry : std::views::values(pending_)) {
    // The case in hand may turn out to be this one's cause.
    if (std::ranges::count(in_hand, entry.item.symptom) > 0) continue;
    if (const auto next = rank(entry); !best_rank || next < *best_rank) {
      best = &entry;
      best_rank = next;
    }
  }
  if (best == nullptr) return std::nullopt;
  best->is_taken = true;
  ++best->item.attempts;
  store_.save_progress(best->item);
  return best->item;
}

void Ledger::save_progress(int64_t case_id, const std::string& reduced) {
  Pending& entry = pending_.at(case_id);
  entry.item.reduced = reduced;
  entry.parts = all_parts_of(*parse_subject(reduced));
  store_.save_progress(entry.item);
}

void Ledger::settle(int64_t case_id, const TriageResult& result, double seconds) {
  const Case& item = pending_.at(case_id).item;
  clocks_[queue_of(item)] += seconds /
                             family_named(parse_subject(item.reduced)->family()).time_share /
                             (is_silent(item.symptom.kind) ? 1 : kShareOfErrors);
  for (Finding& known : findings_) {
    if (!result.extents.contains(known.id)) continue;
    known.essentials.extent = result.extents.at(known.id);
    store_.save_extent(known.id, known.essentials.extent);
  }
  const Finding& finding = result.finding;
  switch (result.outcome) {
    case TriageResult::Outcome::Paused:
      pending_.at(case_id).is_taken = false;
      return;
    case TriageResult::Outcome::Unconfirmed:
      set_aside(case_id, result.reason);
      return;
    case TriageResult::Outcome::Duplicate:
      join(case_id, finding.id);
      return;
    case TriageResult::Outcome::Reduced:
      break;
  }
  const bool is_new = store_.add_finding(case_id, finding, result.observed, campaign_id_);
  remove(case_id);
  summary_.finding_ids.insert(finding.id);
  if (const auto known = std::ranges::find(findings_, finding.id, &Finding::id);
      known != findings_.end()) {
    ++known->count;
    return;
  }
  findings_.push_back(finding);
  findings_.back().count = 1;
  if (is_new) summary_.new_finding_ids.insert(finding.id);
  std::vector<int64_t> explained;
  for (const auto& [id, entry] : pending_) {
    if (!entry.is_taken && !entry.item.is_split &&
        finding_identified_by(entry.item.symptom) == &findings_.back())
      explained.push_back(id);
  }
  for (const int64_t id : explained) join(id, finding.id);
  if (is_new) on_new_finding_(finding);
}

void Ledger::give_back(int64_t case_id) {
  Pending& entry = pending_.at(case_id);
  entry.is_taken = false;
  if (++entry.deaths >= kMostDeaths) set_aside(case_id, "two jobs died while they reduced it");
}

void Ledger::join(int64_t case_id, const std::string& finding_id) {
  store_.join_finding(case_id, finding_id);
  summary_.finding_ids.insert(finding_id);
  for (Finding& finding : findings_) finding.count += finding.id == finding_id ? 1 : 0;
  remove(case_id);
}

void Ledger::set_aside(int64_t case_id, const std::string& reason) {
  store_.set_aside(case_id, "unconfirmed", reason);
  ++summary_.unconfirmed;
  remove(case_id);
}

void Ledger::remove(int64_t case_id) {
  pending_.erase(case_id);
  summary_.pending = std::ssize(pending_);
}

}  // namespace torchrift
