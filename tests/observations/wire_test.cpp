#include "observations/wire.h"

#include <gtest/gtest.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace torchrift {
namespace {

Observation sample() {
  return {.outcome = Outcome::Raised,
          .failure = {.type = "KeyError"},
          .snapshots = {
              {.name = "out",
               .dtype_name = "float64",
               .shape = {3},
               .elements = Elements(std::vector{std::nan(""), -0.0, 0.1})},
              {.name = "x", .dtype_name = "int64", .elements = Elements(std::vector{INT64_MAX})}}};
}

TEST(Wire, KeepsEveryBit) {
  const Observation read = Json::parse(dump(sample()));
  EXPECT_EQ(read.failure.type, "KeyError");
  EXPECT_TRUE(std::isnan(read.snapshots.at(0).elements[0]));
  EXPECT_TRUE(std::signbit(read.snapshots[0].elements[1]));
  EXPECT_EQ(read.snapshots[0].elements[2], 0.1);
  EXPECT_EQ(read.snapshots.at(1).elements.integer(0), INT64_MAX);
}

TEST(Wire, RefusesElementsThatDoNotFitTheShape) {
  Json json = sample();
  json["snapshots"][0]["shape"] = {4};
  EXPECT_THROW(json.get<Observation>(), std::invalid_argument);
}

}  // namespace
}  // namespace torchrift
