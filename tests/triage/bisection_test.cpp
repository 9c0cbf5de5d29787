#include "triage/bisection.h"

#include <gmock/gmock.h>

namespace torchrift {
namespace {

/// One letter for each version: good, bad or not tried.
Bisection over(const std::string& results, std::optional<size_t> hint = std::nullopt) {
  return bisect(results.size(), hint, [&](size_t index) -> Bisection::Try {
    const char* others = results[index] == 'g' ? kGood : kNotTried;
    return {std::to_string(index), results[index] == 'b' ? kBad : others};
  });
}

std::string edges(const Bisection& result) {
  return result.last_good + "|" + result.first_bad + "|" + result.fixed_in;
}

TEST(Bisection, FindsBothEndsAndPassesOverWhatWasNotTried) {
  EXPECT_EQ(edges(over("ggbbg")), "1|2|4");
  EXPECT_EQ(edges(over("gnbbnng")), "0|2|6");
  EXPECT_EQ(edges(over("nnbb")), "|2|");
  EXPECT_EQ(edges(over("gng")), "||");
  EXPECT_EQ(edges(over("gbggg", 3)), "0|1|2");
}

TEST(Bisection, InstallsFewOfManyReleases) {
  const Bisection result = over("gggggbbbbbbbbbbg", 12);
  EXPECT_EQ(edges(result), "4|5|15");
  EXPECT_LE(result.tries.size(), 7);
}

}  // namespace
}  // namespace torchrift
