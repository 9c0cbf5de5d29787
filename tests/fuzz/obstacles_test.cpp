#include "fuzz/obstacles.h"

#include <gtest/gtest.h>

namespace torchrift {
namespace {

TEST(Obstacles, TheBlameGoesToWhatNeverPasses) {
  Obstacles obstacles;
  for (int i = 0; i < 5; ++i)
    obstacles.learn({.passing = {"common"}, .stopping = {"common", "culprit"}});
  EXPECT_EQ(obstacles.chance_for({"common", "unseen"}), 1);
  EXPECT_LT(obstacles.chance_for({"common", "culprit"}), 0.1);
  EXPECT_GT(obstacles.chance_for({"culprit"}), 0);

  for (int i = 0; i < 30; ++i) obstacles.learn({.passing = {"culprit"}});
  EXPECT_EQ(obstacles.chance_for({"culprit"}), 1);
}

}  // namespace
}  // namespace torchrift
