#include "fuzz/ledger.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "program/text.h"
#include "subjects/programs/examination.h"
#include "subjects/programs/subject.h"
#include "tests/helpers/programs.h"

namespace torchrift {
namespace {

class LedgerTest : public ::testing::Test {
 protected:
  Ledger open_ledger() {
    Ledger ledger{
        store, store.begin_campaign("fuzz", target, {}), summary, [this](const Finding& finding) {
          EXPECT_EQ(store.finding(finding.id).id, finding.id) << "announced before it was stored";
          ++announced;
        }};
    ledger.take_over([](const Case&) { return true; });
    return ledger;
  }

  static Case case_with(const Symptom& symptom) {
    return {.symptom = symptom, .reduced = to_text(sample_program())};
  }

  TemporaryFolder folder;
  Store store{folder.path() / "test.db", Store::Mode::CreateIfMissing};
  int64_t target = store.target_id({});
  Summary summary;
  int announced = 0;
};

TEST_F(LedgerTest, AKnownExceptionNeedsNoReduction) {
  const Symptom raised{Kind::Exception, "aot", "KeyError", "torch/a.py:f", "no"};
  Ledger ledger = open_ledger();
  ledger.add(case_with(raised), std::nullopt);
  ledger.add(case_with(raised), std::nullopt);
  const Case first = ledger.take().value();
  EXPECT_FALSE(ledger.take());
  ledger.settle(
      first.id,
      {.outcome = TriageResult::Outcome::Reduced, .finding = {.id = "f1", .symptom = raised}}, 1);
  ledger.add(case_with(raised), std::nullopt);
  EXPECT_FALSE(ledger.take());
  EXPECT_EQ(store.finding("f1").count, 3);
  EXPECT_EQ(announced, 1);
}

TEST_F(LedgerTest, AnErrorOfAnEarlierStageExplainsTheSameOneOfALater) {
  Symptom raised{Kind::Exception, "aot", "KeyError", "torch/a.py:f", "no"};
  Ledger ledger = open_ledger();
  ledger.add(case_with(raised), std::nullopt);
  ledger.settle(
      ledger.take().value().id,
      {.outcome = TriageResult::Outcome::Reduced, .finding = {.id = "f1", .symptom = raised}}, 1);
  raised.stage = "aoti";
  ledger.add(case_with(raised), std::nullopt);
  EXPECT_EQ(store.finding("f1").count, 2);
  raised.stage = "dynamo";
  ledger.add(case_with(raised), std::nullopt);
  EXPECT_EQ(ledger.take().value().symptom.stage, "dynamo");
}

TEST_F(LedgerTest, InductorsWrongResultsComeBeforeItsErrorsAndThoseBeforeHangsAndPackages) {
  const std::vector<Symptom> in_order{{Kind::Value, "inductor"},
                                      {Kind::Exception, "inductor"},
                                      {Kind::Hang, "fx"},
                                      {Kind::Value, "aoti"}};
  Ledger ledger = open_ledger();
  for (const size_t index : {3, 3, 2, 1, 1, 0})
    ledger.add(case_with(in_order[index]), std::nullopt);
  for (const Symptom& symptom : in_order) EXPECT_EQ(ledger.take().value().symptom, symptom);
}

TEST_F(LedgerTest, TheNextCampaignGoesOnWhereOneStopped) {
  Program smaller = sample_program();
  smaller.options = {};
  {
    Ledger ledger = open_ledger();
    ledger.add(case_with({.stage = "inductor"}), std::nullopt);
    ledger.save_progress(ledger.take().value().id, to_text(smaller));
  }
  EXPECT_TRUE(store.findings().empty());
  Ledger ledger = open_ledger();
  ledger.add(case_with({.stage = "aot"}), std::nullopt);
  EXPECT_EQ(ledger.take().value().symptom.stage, "aot");
  EXPECT_EQ(ledger.take().value().reduced, to_text(smaller));
}

TEST_F(LedgerTest, AFloodOfCheapCasesLeavesOtherFamiliesTheirTurn) {
  Ledger ledger = open_ledger();
  for (const auto& [family, stage] :
       {std::pair{"python", "dynamo"}, {"python", "dynamo"}, {"tensor", "inductor"}}) {
    Case item = case_with({.stage = stage});
    item.family = family;
    ledger.add(item, std::nullopt);
  }
  const Case first = ledger.take().value();
  EXPECT_EQ(first.family, "python");
  ledger.settle(first.id, {.outcome = TriageResult::Outcome::Unconfirmed}, 1);
  EXPECT_EQ(ledger.take().value().family, "tensor");
}

TEST_F(LedgerTest, ACaseThatBuildsPackagesWaitsForAllOthers) {
  Ledger ledger = open_ledger();
  for (const auto& [family, stage] :
       {std::pair{"flow", "aoti"}, {"tensor", "aot"}, {"tensor", "aot"}}) {
    Case item = case_with({.stage = stage});
    item.family = family;
    ledger.add(item, std::nullopt);
  }
  ledger.settle(ledger.take().value().id, {.outcome = TriageResult::Outcome::Unconfirmed}, 100);
  EXPECT_EQ(ledger.take().value().family, "tensor");
}

TEST_F(LedgerTest, WrongResultsGetMoreTimeThanErrorsAndStarveNone) {
  Ledger ledger = open_ledger();
  for (int i = 0; i < 14; ++i) {
    for (const Kind kind : {Kind::Exception, Kind::Value})
      ledger.add(case_with({kind, "aot"}), std::nullopt);
  }
  int errors = 0;
  for (int i = 0; i < 14; ++i) {
    const Case item = ledger.take().value();
    errors += item.symptom.kind == Kind::Exception ? 1 : 0;
    ledger.settle(item.id, {.outcome = TriageResult::Outcome::Unconfirmed}, 1);
  }
  EXPECT_EQ(errors, 4);
}

TEST_F(LedgerTest, AnOperatorThatFailsInMostOfItsProgramsComesFirst) {
  Ledger ledger = open_ledger();
  for (int i = 0; i < 100; ++i) ledger.count({.operators = {"abs"}});
  for (const std::string name : {"abs", "abs", "abs", "floor", "floor"}) {
    ledger.count({.operators = {name}});
    Case item = case_with({.stage = "aot"});
    item.reduced =
        to_text(test::valid("v0: float32[2] = arange()", "v1: bool = " + name + "(v0) return(v1)"));
    ledger.add(item, std::nullopt);
  }
  EXPECT_NE(ledger.take().value().reduced.find("floor"), std::string::npos);
}

TEST_F(LedgerTest, ACaseThatKeepsKillingJobsIsSetAside) {
  Ledger ledger = open_ledger();
  ledger.add(case_with({.stage = "aot"}), std::nullopt);
  ledger.give_back(ledger.take().value().id);
  ledger.give_back(ledger.take().value().id);
  EXPECT_FALSE(ledger.take());
  EXPECT_EQ(summary.unconfirmed, 1);
  EXPECT_EQ(store.pending_count(), 0);
}

TEST(Schedule, TriageStaysWithinItsShare) {
  EXPECT_TRUE(may_triage({.cheap = 3, .codegen = 4, .triage = 2}, 0.3));
  EXPECT_FALSE(may_triage({.cheap = 3, .codegen = 3, .triage = 4}, 0.3));
  EXPECT_FALSE(may_triage({}, 0));
}

TEST(Schedule, ASlowCaseGetsEverMoreTime) {
  EXPECT_EQ(seconds_for_attempt(1), 30);
  EXPECT_EQ(seconds_for_attempt(5), 480);
}

}  // namespace
}  // namespace torchrift
