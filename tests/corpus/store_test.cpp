#include "corpus/store.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/error.h"

namespace torchrift {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class StoreTest : public ::testing::Test {
 protected:
  [[nodiscard]] Store open() const { return {path, Store::Mode::CreateIfMissing}; }

  void expect_refused_unharmed(const std::string& cause) const {
    const std::string before = read_tail(path, 1 << 20);
    EXPECT_THAT([&] { static_cast<void>(open()); }, ThrowsMessage<UserError>(HasSubstr(cause)));
    EXPECT_EQ(read_tail(path, 1 << 20), before);
  }

  TemporaryFolder folder;
  std::string path = folder.path() / "test.db";
};

TEST_F(StoreTest, KeepsOneFindingACauseWithItsCount) {
  const Finding finding{.id = "abc",
                        .title = "'); DROP TABLE findings; --",
                        .symptom = {.stage = "aot"},
                        .reduced = "small",
                        .reproducer = "script"};
  {
    Store store = open();
    const int64_t campaign =
        store.begin_campaign("fuzz", store.target_id({.torch_version = "2.14.1"}), {});
    const auto add = [&] {
      return store.add_case(campaign, {.family = "alias", .original = "large"}, std::nullopt);
    };
    EXPECT_TRUE(store.add_finding(add(), finding, {.other = {.compiled_graphs = 3}}));
    EXPECT_FALSE(store.add_finding(add(), finding, {}));
    store.join_finding(add(), "abc");
    add();
  }
  Store store = open();
  ASSERT_EQ(store.findings().size(), 1U);
  const Finding read = store.finding("ab");
  EXPECT_EQ(std::tie(read.title, read.original, read.reduced, read.status, read.first_version),
            std::tuple(finding.title, "large", "small", "new", "2.14.1"));
  EXPECT_EQ(read.count, 3);
  EXPECT_EQ(store.observations(read).value().other.compiled_graphs, 3);
  EXPECT_EQ(store.pending_count(), 1);
  EXPECT_THROW(store.finding("%"), UserError);

  store.join_finding(
      store.add_case(store.begin_campaign("fuzz", store.target_id({}), {}), {}, std::nullopt),
      "abc");
  EXPECT_EQ(store.finding("abc").status, "open");
  EXPECT_EQ(SQLite::Database(path).execAndGet("PRAGMA journal_mode").getString(), "wal");
}

TEST_F(StoreTest, ACaseThatHasWaitedDoesNotTakeTheNewsFromTheCampaignThatFoundItsCause) {
  Store store = open();
  const int64_t monday = store.begin_campaign("fuzz", store.target_id({}), {});
  const int64_t waiting = store.add_case(monday, {}, std::nullopt);
  const int64_t tuesday = store.begin_campaign("fuzz", store.target_id({}), {});
  store.add_finding(store.add_case(tuesday, {}, std::nullopt), {.id = "abc"}, {}, tuesday);
  store.join_finding(waiting, "abc");
  const auto [finding, is_news] = store.findings_of(tuesday).at(0);
  EXPECT_EQ(finding.status, "new");
  EXPECT_TRUE(is_news);
  EXPECT_EQ(finding.count, 2);
}

TEST_F(StoreTest, KeepsTraitsByKeyWhetherItKnowsThemOrNot) {
  const Finding finding{.id = "abc",
                        .essentials = {{"add"}, {Trait::from_key("a later trait"), Trait::Write}}};
  Store store = open();
  const int64_t campaign = store.begin_campaign("fuzz", store.target_id({}), {});
  store.add_finding(store.add_case(campaign, {}, std::nullopt), finding, {});
  EXPECT_EQ(
      store.database().execAndGet("SELECT essentials FROM findings").getString(),
      R"({"extent":null,"operators":["add"],"traits":["a later trait","an in-place write"]})");
  const Essentials read = store.finding("abc").essentials;
  EXPECT_EQ(read, finding.essentials);
  EXPECT_EQ(read.traits.at(0).words(), "a later trait");
}

TEST_F(StoreTest, FeaturesBelongToTheirTarget) {
  Store store = open();
  const int64_t old_target = store.target_id({.torch_version = "1"});
  const int64_t new_target = store.target_id({.torch_version = "2"});
  EXPECT_EQ(store.target_id({.torch_version = "1"}), old_target);
  store.add_to_corpus(old_target, {"tensor", "program", {1, 2}});
  EXPECT_THAT(store.corpus(new_target).at(0).features, ::testing::IsEmpty());
  store.add_to_corpus(new_target, {"tensor", "program", {3}});
  ASSERT_EQ(store.corpus(new_target).size(), 1U);
  EXPECT_THAT(store.corpus(new_target)[0].features, ::testing::ElementsAre(3));
  EXPECT_THAT(store.corpus(old_target).at(0).features, ::testing::ElementsAre(1, 2));
}

TEST_F(StoreTest, RefusesAFileThatIsNoDatabase) {
  write_file(path, "some notes that are not a database at all");
  expect_refused_unharmed("not a database");
}

TEST_F(StoreTest, RefusesAnotherProgramsDatabase) {
  SQLite::Database(path, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE)
      .exec("CREATE TABLE recipes (name)");
  expect_refused_unharmed("another program's");
}

TEST_F(StoreTest, RefusesANewerSchema) {
  static_cast<void>(open());
  SQLite::Database(path, SQLite::OPEN_READWRITE).exec("PRAGMA user_version = 99");
  expect_refused_unharmed("schema version 99");
}

}  // namespace
}  // namespace torchrift
