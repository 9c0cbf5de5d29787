// The reproducers in docs/findings are reports too.
#include <filesystem>

#include "support/files.h"
#include "tests/helpers/workers.h"
#include "tests/scripts/helpers.h"
#include "triage/retest.h"

namespace torchrift::scripts {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> reproducers() {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(test::test_targets() / "../../docs/findings")) {
    if (entry.path().extension() == ".py") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

TEST(Retest, KnowsAnErrorWhoseMessageWasNotKept) {
  const Finding finding{.symptom = {Kind::Exception, "dynamo", "AttributeError"},
                        .reproducer = "[].a\n"};
  EXPECT_EQ(retest(test::script_worker(), finding).sighting.value().result, Sighting::Result::Same);
  Finding other = finding;
  other.reproducer = "[][0]\n";
  EXPECT_EQ(retest(test::script_worker(), other).sighting.value().result,
            Sighting::Result::Different);
}

class KnownBug : public testing::TestWithParam<std::string> {};

TEST_P(KnownBug, IsADiscrepancy) {
  const std::string script =
      read_tail(test::test_targets() / "../../docs/findings" / (GetParam() + ".py"), 1 << 20);
  // Pyro stays in the server that has loaded it.
  static ScriptWorker with_pyro({});
  ScriptWorker& worker =
      script.find("import pyro") == std::string::npos ? test::script_worker() : with_pyro;
  const Report report = check(worker, script, [](const std::string&) {});
  if (report.result == Report::Result::Discrepancy) return;
  if (worker.run(script, {.stage = kEager}).stages.empty()) {
    EXPECT_EQ(report.result, Report::Result::Fails) << "a law that fails in eager";
  } else if (report.result == Report::Result::Agree && worker.run(script, {}).returned()) {
    GTEST_SKIP() << "this machine's CPU does not show it";
  } else {
    FAIL() << name_of(report.result) << ": " << report.detail;
  }
}

INSTANTIATE_TEST_SUITE_P(, KnownBug, testing::ValuesIn(reproducers()),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace torchrift::scripts
