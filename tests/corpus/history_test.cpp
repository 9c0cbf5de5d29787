#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "corpus/decisions.h"
#include "corpus/merge.h"
#include "corpus/suppressions.h"

namespace torchrift {
namespace {

class History : public ::testing::Test {
 protected:
  Store open(const char* name) { return {folder.path() / name, Store::Mode::CreateIfMissing}; }

  /// Campaigns are ordered by their start, so each gets its own day.
  int64_t night(Store& store, const std::string& version) {
    const int64_t id =
        store.begin_campaign("fuzz", store.target_id({.torch_version = version}), {});
    store.database().exec("UPDATE campaigns SET started_at = '2030-01-" + std::to_string(++day) +
                          "' WHERE id = " + std::to_string(id));
    return id;
  }

  void find(Store& store, const std::string& version, const std::string& script = "first") {
    store.add_finding(store.add_case(night(store, version), {}, std::nullopt),
                      {.id = "abc", .reproducer = script}, {});
  }

  TemporaryFolder folder;
  int day = 10;
};

TEST_F(History, AFixedCauseThatIsFoundAgainGetsAReproducerThatFails) {
  Store store = open("a");
  find(store, "1");
  find(store, "2", "second");
  EXPECT_EQ(store.finding("abc").reproducer, "first");
  store.add_sighting(night(store, "3"), "abc", {Sighting::Result::Gone});
  EXPECT_EQ(store.finding("abc").status, "fixed");
  EXPECT_EQ(store.finding("abc").last_version, "2");
  find(store, "4", "third");
  const Finding read = store.finding("abc");
  EXPECT_EQ(std::tie(read.status, read.reproducer, read.first_version, read.last_version),
            std::tuple("regressed", "third", "1", "4"));
}

TEST_F(History, MergingInEitherOrderGivesTheSame) {
  Store first = open("a");
  Store second = open("b");
  find(first, "1");
  find(second, "2");
  first.add_sighting(night(first, "3"), "abc", {Sighting::Result::Gone});
  decide(second, {"abc"}, {.decision = "confirmed"});
  merge(first, folder.path() / "b");
  merge(second, folder.path() / "a");
  for (Store* store : {&first, &second}) {
    const Finding read = store->finding("abc");
    EXPECT_EQ(std::tie(read.status, read.count, read.first_version, read.last_version,
                       read.triage.decision),
              std::tuple("fixed", 2, "1", "2", "confirmed"));
  }
  undo_decision(second, {"abc"});
  merge(first, folder.path() / "b");
  EXPECT_EQ(first.finding("abc").triage.decision, "");
}

TEST_F(History, ShardsBecomeOneCampaignInWhichTheFindingIsNew) {
  Store whole = open("whole");
  for (const char* name : {"a", "b"}) {
    Store shard = open(name);
    find(shard, "1");
    EXPECT_EQ(merge(whole, folder.path() / name, "night").cases, 1);
  }
  EXPECT_EQ(whole.database().execAndGet("SELECT count(*) FROM campaigns").getInt(), 1);
  EXPECT_EQ(whole.finding("abc").status, "new");
  EXPECT_EQ(whole.finding("abc").count, 2);
}

TEST_F(History, APendingCaseThatWasFinishedElsewhereIsFinishedHere) {
  Store here = open("a");
  here.add_case(night(here, "1"), {}, std::nullopt);
  Store there = open("b");
  merge(there, folder.path() / "a");
  there.add_finding(there.pending_cases().at(0).id, {.id = "abc"}, {});
  merge(here, folder.path() / "b");
  EXPECT_EQ(here.pending_count(), 0);
  EXPECT_EQ(here.finding("abc").count, 1);
}

TEST(Suppressions, TheShippedOnesNeedEveryPatternToMatch) {
  const Suppressions shipped(Suppressions::shipped_file());
  Finding finding{.title = "Wrong result for unfold with an in-place write",
                  .symptom = {.stage = "aot"}};
  ASSERT_NE(shipped.match(finding), nullptr);
  EXPECT_THAT(shipped.match(finding)->url, ::testing::EndsWith("/198102"));
  finding.symptom.stage = "inductor";
  EXPECT_EQ(shipped.match(finding), nullptr);
}

}  // namespace
}  // namespace torchrift
