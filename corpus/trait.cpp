#include "corpus/trait.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "corpus/trait_words.h"
#include "support/text.h"

namespace torchrift {
namespace {

struct Row {
  Trait::Fixed trait;
  /// Frozen: users' databases hold it, and ids that were made from it.
  std::string_view key;
  /// Free to change: a suppression also matches the title that is made of keys.
  std::string_view words;
};

constexpr auto kTraits = std::to_array<Row>({
    {Trait::Autograd, "autograd", "autograd"},
    {Trait::SecondCall, "a second call", "a second call"},
    {Trait::Write, "an in-place write", "an in-place write"},
    {Trait::MetadataWrite, "an in-place view", "an in-place view"},
    {Trait::AliasedInputs, "aliased inputs", "aliased inputs"},
    {Trait::ViewInput, "a view as input", "a view as input"},
    {Trait::DynamicShapes, "dynamic shapes", "dynamic shapes"},
    {Trait::NumberArgument, "a number argument", "a number argument"},
    {Trait::EmptyTensor, "an empty tensor", "an empty tensor"},
    {Trait::State, "state", "a module's state"},
    {Trait::Assignment, "an assignment", "an assignment"},
    {Trait::Restride, "restride()", "other strides on a later call"},
    {Trait::Convert, "convert()", "another dtype on a later call"},
    {Trait::Rebind, "rebind()", "state rebound between calls"},
    {Trait::Optimize, "optimize()", "an optimizer step"},
    {Trait::Load, "load()", "load_state_dict"},
    {Trait::Refill, "refill()", "other data"},
    {Trait::Restart, "restart()", "a warm cache"},
    {Trait::Cache, "a cache", "a cache"},
    {Trait::Context, "a context", "a context"},
    {Trait::Enumeration, "enumeration", "enumeration"},
    {Trait::SequentialEnumeration, "sequential enumeration", "sequential enumeration"},
    {Trait::SequentialModelEnumeration, "sequential model enumeration",
     "sequential model enumeration"},
    {Trait::EnumerationOutsideMarkov, "enumeration outside markov", "enumeration outside markov"},
    {Trait::SharedChain, "a chain that both sides enumerate", "a chain that both sides enumerate"},
    {Trait::OneValueSite, "a site with one value", "a site with one value"},
    {Trait::UsersScript, "a user's script", "a user's script"},
});

std::string_view key_of(Trait::Fixed fixed) {
  const auto* row = std::ranges::find(kTraits, fixed, &Row::trait);
  if (row == kTraits.end()) throw std::logic_error("a trait has no row");
  return row->key;
}

}  // namespace

Trait::Trait(Fixed fixed) : key_(key_of(fixed)) {}

Trait Trait::script(std::string_view source) {
  return Trait(fmt::format("{:x}", stable_hash(source)));
}

std::string Trait::words() const {
  const auto* row = std::ranges::find(kTraits, key_, &Row::key);
  return row == kTraits.end() ? words_for(key_) : std::string(row->words);
}

}  // namespace torchrift

void nlohmann::adl_serializer<torchrift::Trait>::to_json(json& out, const torchrift::Trait& trait) {
  out = trait.key();
}

torchrift::Trait nlohmann::adl_serializer<torchrift::Trait>::from_json(const json& in) {
  return torchrift::Trait::from_key(in.get<std::string>());
}
