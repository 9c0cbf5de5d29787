#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <utility>

namespace torchrift {

/// What a fault needs besides operators. Traits compare and sort by their keys.
class Trait {
 public:
  enum class Fixed : uint8_t {
    // Tensor programs and modules; flows have the first two too.
    Autograd,
    SecondCall,
    Write,
    MetadataWrite,
    AliasedInputs,
    ViewInput,
    DynamicShapes,
    NumberArgument,
    EmptyTensor,
    State,
    Assignment,
    Restride,
    Convert,
    Rebind,
    Optimize,
    Load,
    Refill,
    Restart,
    // Flows.
    Cache,
    Context,
    // Pyro models.
    Enumeration,
    SequentialEnumeration,
    SequentialModelEnumeration,
    EnumerationOutsideMarkov,
    SharedChain,
    OneValueSite,
    /// No generated program has it, so no campaign takes its cases for a script's.
    UsersScript,
  };
  using enum Fixed;

  Trait(Fixed fixed);  // NOLINT(google-explicit-constructor)
  /// By its name in the text form of programs, which is as frozen as a key.
  static Trait option(std::string_view name) { return Trait(std::string(name)); }
  static Trait dress(std::string_view name) { return Trait(std::string(name)); }
  /// One script and no other.
  static Trait script(std::string_view source);
  /// Any key is kept as it is: another build may have stored it.
  static Trait from_key(std::string key) { return Trait(std::move(key)); }

  /// Stored, and part of findings' ids, so it never changes.
  [[nodiscard]] const std::string& key() const { return key_; }
  /// For titles. The key, where this build has no words for it.
  [[nodiscard]] std::string words() const;

  auto operator<=>(const Trait&) const = default;

 private:
  explicit Trait(std::string key) : key_(std::move(key)) {}

  std::string key_;
};

}  // namespace torchrift

/// In JSON a trait is its key.
template <>
struct nlohmann::adl_serializer<torchrift::Trait> {
  static void to_json(json& out, const torchrift::Trait& trait);
  static torchrift::Trait from_json(const json& in);
};
