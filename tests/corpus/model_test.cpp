// Random campaigns, retests, merges, decisions and undos, against a model of what they mean.

#include <gmock/gmock.h>

#include "corpus/decisions.h"
#include "corpus/merge.h"
#include "corpus/sql.h"
#include "dashboard/api.h"
#include "fuzz/digest.h"
#include "support/files.h"
#include "support/rng.h"

namespace torchrift {
namespace {

constexpr std::array kIds{"a", "b", "c", "d"};

/// One machine's database, and what must be true of it.
struct Machine {
  struct Event {
    int version = 0;
    bool fails = true;
  };

  explicit Machine(const std::filesystem::path& file)
      : path(file), store(file, Store::Mode::CreateIfMissing) {}

  [[nodiscard]] std::string status_of(const std::string& id) const {
    std::string status;
    int newest = 0;
    for (const auto& [day, event] : events.at(id)) {
      const bool counts = event.version >= newest;
      newest = std::max(newest, event.version);
      if (status.empty()) {
        status = "new";
      } else if (counts && !event.fails) {
        status = "fixed";
      } else if (status != "fixed") {
        status = "open";
      } else if (counts) {
        status = "regressed";
      }
    }
    return status;
  }

  std::filesystem::path path;
  Store store;
  /// By finding and day.
  std::map<std::string, std::map<int, Event>> events;
  std::map<std::string, std::set<int>> cases;
  std::vector<std::pair<int64_t, int>> pending;
};

class World {
 public:
  explicit World(uint64_t seed) : rng_(seed) {}

  void step() {
    const bool is_first = rng_.chance(0.5);
    Machine& own = is_first ? first_ : second_;
    const size_t action = rng_.below(6);
    if (action < 2) campaign(own);
    if (action == 2) merge_into(own, is_first ? second_ : first_);
    if (action > 2 && !own.events.empty()) change_triage(own, action == 5);
    check(own);
  }

 private:
  std::string known_id(const Machine& own) {
    return std::next(own.events.begin(), static_cast<ptrdiff_t>(rng_.below(own.events.size())))
        ->first;
  }

  void campaign(Machine& own) {
    Store& store = own.store;
    const int version = static_cast<int>(rng_.between(8, 11));
    const int64_t id = store.begin_campaign(
        "fuzz", store.target_id({.torch_version = fmt::format("2.{}.0", version)}), Json::object());
    const int day = ++day_;
    for (auto& [finding, events] : own.events) {
      if (rng_.chance(0.5)) continue;
      const bool fails = rng_.chance(0.6);
      store.add_sighting(id, finding, {fails ? Sighting::Result::Same : Sighting::Result::Gone});
      events[day] = {version, fails};
    }
    // A case is reduced by the campaign after the one that has met it.
    std::set<std::string> fresh;
    for (const auto& [case_id, number] : std::exchange(own.pending, {})) {
      const std::string finding = kIds.at(rng_.below(kIds.size()));
      if (!own.events.contains(finding)) fresh.insert(finding);
      store.add_finding(case_id, {.id = finding}, {}, id);
      own.events[finding][day] = {version, true};
      own.cases[finding].insert(number);
    }
    while (rng_.chance(0.5))
      own.pending.emplace_back(store.add_case(id, {}, std::nullopt), ++cases_);
    store.end_campaign(id, Json::object());
    sql::query(store.database(),
               "UPDATE campaigns SET (started_at, updated_at) = (?1, ?1) WHERE id = ?2",
               fmt::format("2020-01-01T00:{:02}:00.000Z", day), id)
        .exec();
    EXPECT_EQ(Digest(store, id, {}).json().at("new").get<std::set<std::string>>(), fresh);
  }

  static void merge_into(Machine& own, Machine& other) {
    // Cases that wait in two databases would be reduced twice, which the model does not follow.
    if (!other.pending.empty()) return;
    std::set<std::string> fresh;
    for (const auto& [id, events] : other.events) {
      if (!own.events.contains(id)) fresh.insert(id);
      own.events[id].insert(events.begin(), events.end());
      own.cases[id].insert(other.cases[id].begin(), other.cases[id].end());
    }
    merge(own.store, other.path);
    const Json news = dashboard::overview(own.store).at("news");
    for (const std::string& id : fresh) {
      const Json& group = news.at(own.status_of(id) == "fixed" ? "fixed" : "new").at("findings");
      EXPECT_EQ(std::ranges::count(group, Json(id), [](const Json& row) { return row.at("id"); }),
                1);
    }
  }

  void change_triage(Machine& own, bool undoes) {
    const std::string id = known_id(own);
    const Triage before = own.store.finding(id).triage;
    try {
      if (undoes) {
        undo_decision(own.store, {id});
      } else {
        decide(own.store, {id},
               rng_.chance(0.7) ? TriageChange{.duplicate_of = known_id(own)}
                                : TriageChange{.decision = "confirmed"});
      }
    } catch (const UserError&) {
      EXPECT_EQ(own.store.finding(id).triage.revision, before.revision);
      return;
    }
    EXPECT_THROW(decide(own.store, {id}, {.note = "stale"}, {{id, before.revision}}),
                 StaleDecision);
  }

  static void check(Machine& own) {
    std::multiset<std::string> listed;
    const Json news = dashboard::overview(own.store).at("news");
    for (const Json& group : news) {
      for (const Json& row : group.at("findings")) listed.insert(row.at("id"));
    }
    for (const Finding& finding : own.store.findings()) {
      EXPECT_EQ(finding.status, own.status_of(finding.id));
      EXPECT_EQ(finding.count, own.cases.at(finding.id).size());
      EXPECT_LE(listed.count(finding.id), 1);
      const char* sql =
          "SELECT 1 FROM sightings WHERE finding_id = ? AND is_news AND status = 'new'";
      EXPECT_EQ(sql::rows_of(sql::query(own.store.database(), sql, finding.id)).size(), 1);
      std::string link = finding.id;
      for (size_t i = 0; i < kIds.size() && !link.empty(); ++i)
        link = own.store.finding(link).triage.duplicate_of;
      EXPECT_EQ(link, "") << "a cycle of duplicates";
    }
    EXPECT_EQ(own.store.findings().size(), own.events.size());
  }

  Rng rng_;
  TemporaryFolder folder_;
  Machine first_{folder_.path() / "first"};
  Machine second_{folder_.path() / "second"};
  int day_ = 0;
  int cases_ = 0;
};

TEST(StoreModel, StatusCountsNewsAndLinksStayTrue) {
  for (uint64_t seed = 0; seed < 40 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    World world(seed);
    for (int step = 0; step < 55 && !HasFailure(); ++step) world.step();
  }
}

TEST(StoreModel, ADatabaseThatHasACycleTakesMoreDecisions) {
  const TemporaryFolder folder;
  Store store(folder.path() / "db", Store::Mode::CreateIfMissing);
  const int64_t campaign = store.begin_campaign("fuzz", store.target_id({}), {});
  for (const char* id : kIds)
    store.add_finding(store.add_case(campaign, {}, std::nullopt), {.id = id}, {});
  store.database().exec(
      "UPDATE findings SET duplicate_of = iif(id = 'a', 'b', 'a') WHERE id < 'c'");
  decide(store, {"c"}, {.duplicate_of = "a"});
  EXPECT_EQ(store.finding("c").triage.duplicate_of, "a");
}

}  // namespace
}  // namespace torchrift
