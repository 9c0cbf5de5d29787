#include "corpus/trait.h"

#include <gmock/gmock.h>

#include <set>

#include "corpus/suppressions.h"
#include "program/dress.h"
#include "program/options.h"
#include "triage/cause.h"

namespace torchrift {
namespace {

constexpr size_t kFixedTraits = static_cast<size_t>(Trait::UsersScript) + 1;

std::string id_with(std::vector<Trait> traits) {
  return name_finding("tensor", {.kind = Kind::Value, .stage = "aot"}, {{"add"}, std::move(traits)},
                      {})
      .id;
}

// Users' databases hold ids like these. Add to them, and never change one.
TEST(Traits, EachFixedOneKeepsItsId) {
  const std::map<Trait::Fixed, std::string> ids{
      {Trait::Autograd, "1bea651fdd"},
      {Trait::SecondCall, "7217efd74f"},
      {Trait::Write, "290fff0702"},
      {Trait::MetadataWrite, "282092f915"},
      {Trait::AliasedInputs, "8d7f50bb5e"},
      {Trait::ViewInput, "daa53fb41a"},
      {Trait::DynamicShapes, "5bcca8368c"},
      {Trait::NumberArgument, "a39be92f50"},
      {Trait::EmptyTensor, "a67ecc9f38"},
      {Trait::State, "f3df198cd0"},
      {Trait::Assignment, "7e68b7ed82"},
      {Trait::Restride, "bbaa03425f"},
      {Trait::Convert, "5b49beaa37"},
      {Trait::Rebind, "41ffc043f8"},
      {Trait::Optimize, "dbb9079801"},
      {Trait::Load, "a7a9361d79"},
      {Trait::Refill, "2f24ec9547"},
      {Trait::Restart, "093c3b2c31"},
      {Trait::Cache, "79c5967e63"},
      {Trait::Context, "4da49ef2c2"},
      {Trait::Enumeration, "db7b1c8021"},
      {Trait::SequentialEnumeration, "f031318967"},
      {Trait::SequentialModelEnumeration, "8a3c44ba09"},
      {Trait::EnumerationOutsideMarkov, "c80a574494"},
      {Trait::SharedChain, "43c2018ddd"},
      {Trait::OneValueSite, "71d62b4b1a"},
      {Trait::UsersScript, "febd92a2d7"},
  };
  EXPECT_EQ(ids.size(), kFixedTraits);
  for (const auto& [trait, id] : ids) EXPECT_EQ(id_with({trait}), id) << Trait(trait).key();
}

TEST(Traits, NamedOnesKeepTheirIds) {
  EXPECT_EQ(id_with({Trait::option("freezing")}), "6652a16915");
  EXPECT_EQ(id_with({Trait::dress("captured_dict")}), "f0af9a1e23");
  EXPECT_EQ(id_with({Trait::UsersScript, Trait::script("pass\n")}), "7cc60e36b5");
}

TEST(Traits, KeepTheirOrderInAnId) {
  const std::set<Trait> sorted{Trait::State, Trait::option("freezing"), Trait::Autograd,
                               Trait::Write, Trait::AliasedInputs};
  EXPECT_EQ(id_with({sorted.begin(), sorted.end()}), "99906d160a");
}

TEST(Traits, NoTwoShareAKey) {
  std::set<Trait> seen;
  const auto expect_new = [&](const Trait& trait) {
    EXPECT_TRUE(seen.insert(trait).second) << trait.key();
  };
  for (size_t index = 0; index < kFixedTraits; ++index)
    expect_new(static_cast<Trait::Fixed>(index));
  for (const Option& option : kOptions) expect_new(Trait::option(option.name));
  for (const Dress& dress : dresses()) expect_new(Trait::dress(dress.name));
}

TEST(Traits, TheShippedKnownIssuesMatchTheirWords) {
  const Suppressions known(Suppressions::shipped_file());
  const auto is_known = [&](Kind kind, const char* stage, const Essentials& essentials) {
    return known.match(name_finding("", {.kind = kind, .stage = stage}, essentials, {})) != nullptr;
  };
  EXPECT_TRUE(is_known(Kind::Value, "aot", {{"unfold"}, {Trait::Write}}));
  EXPECT_TRUE(is_known(Kind::Gradient, "aot", {{"mul"}, {Trait::Write, Trait::Autograd}}));
  EXPECT_TRUE(is_known(Kind::Value, "map", {{}, {Trait::SequentialModelEnumeration}}));
}

}  // namespace
}  // namespace torchrift
