#include "program/hazard.h"

#include <gmock/gmock.h>

#include "program/operator.h"

namespace torchrift {
namespace {

TEST(Hazards, EachHasAReasonAndANameOfItsOwn) {
  for (int index = 0; index <= static_cast<int>(Hazard::ViewWithoutGrad); ++index) {
    const auto hazard = static_cast<Hazard>(index);
    EXPECT_EQ(parse_hazard(name_of(hazard)), hazard) << name_of(hazard);
    EXPECT_NE(reason_of(hazard), "");
  }
  EXPECT_EQ(parse_hazard("no-such-hazard"), std::nullopt);
}

TEST(Hazards, KeepTheNamesThatPythonReports) {
  EXPECT_EQ(name_of(Hazard::Ties), "ties");
  EXPECT_EQ(name_of(Hazard::DuplicateIndices), "duplicate-indices");
  EXPECT_EQ(name_of(Hazard::Conversion), "conversion");
  EXPECT_EQ(name_of(Hazard::SelfOverlap), "self-overlap");
}

TEST(Hazards, StandInTheEntries) {
  for (const char* name : {"argmax", "argmin", "max", "min", "topk", "sort", "kthvalue", "median"})
    EXPECT_TRUE(find_operator(name)->has(Hazard::Ties)) << name;
  for (const char* name : {"setitem", "index_put", "scatter", "index_copy"}) {
    EXPECT_THAT(find_operator(name)->hazards,
                ::testing::UnorderedElementsAre(Hazard::IndexPastEmpty, Hazard::DuplicateIndices,
                                                Hazard::Conversion))
        << name;
  }
  // A section's hazards end with it.
  EXPECT_FALSE(find_operator("isin")->has(Hazard::IndexPastEmpty));
}

}  // namespace
}  // namespace torchrift
