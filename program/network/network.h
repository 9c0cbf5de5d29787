#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "support/channel.h"

/// The family `model`: a whole network, and how it is called. See docs/models.md.
namespace torchrift::network {

inline constexpr const char* kFamily = "model";

struct Input {
  /// Its variable.
  std::string name;
  /// For a user's model, the Python for its example.
  std::string example;
  std::string dtype = "float32";
  std::vector<int64_t> shape;
  /// For each dim, the axis that it follows; -1 for one that is fixed.
  std::vector<int> axes;
  /// "normal", with `high` as its deviation; "indices" from `low` to `high`; "mask", with `low`
  /// where nothing is padded; or "example", whose elements are repeated.
  std::string fill = "normal";
  double low = 0;
  double high = 1;

  bool operator==(const Input&) const = default;
};

/// What a model takes. That of a user's is learnt by runtime/torchrift_runtime/scripts/survey.py.
struct Interface {
  std::vector<Input> inputs;
  /// For each set of dims that move together, the sizes that it may have. The usual one is first.
  std::vector<std::vector<int64_t>> axes;
  /// Of a call, with the inputs by their names.
  std::string arguments;
  /// The result that a backward pass starts from.
  std::string result = "out";
  /// Those of the manners that ask for it which eager accepts.
  std::set<std::string> abilities;
  std::vector<std::string> submodules;
  /// What the user's function is assigned to, and the generators besides PyTorch's that it uses.
  std::string targets;
  std::vector<std::string> seeds;

  bool operator==(const Interface&) const = default;
};

/// Exactly one of `blocks`, `architecture` and `file` is set.
struct Source {
  /// From `torch.nn`: see blocks.h.
  std::vector<std::string> blocks;
  /// From `transformers`: see library.h.
  std::string architecture;
  std::string attention;
  int64_t depth = 1;
  int64_t width = 16;
  /// The user's, with a digest of its text.
  std::string file;
  std::string function;
  uint64_t digest = 0;

  bool operator==(const Source&) const = default;
};

/// A way to use a model.
struct Manner {
  enum class Scope : uint8_t { Whole, Call, BeforeCall };

  std::string_view name;
  std::string_view words;
  Scope scope;
  double chance;
  /// Whether the interface must have it among its abilities.
  bool needs_ability = false;
};

inline constexpr auto kManners = [] {
  using enum Manner::Scope;
  return std::to_array<Manner>({
      {"autocast", "autocast", Whole, 0.22, true},
      {"bfloat16", "bfloat16 weights", Whole, 0.05, true},
      {"float16", "float16 weights", Whole, 0.03, true},
      {"float64", "float64 weights", Whole, 0.03, true},
      {"generate", "generate()", Whole, 0.25, true},
      {"static_cache", "a static cache", Whole, 0.4, true},
      {"train", "training", Call, 0.35, true},
      {"no_grad", "no_grad", Call, 0.35},
      {"inference_mode", "inference_mode", Call, 0.12, true},
      {"backward", "a backward pass", Call, 0.7, true},
      {"padded", "padding", Call, 0.4},
      {"left_padded", "padding on the left", Call, 0.15},
      {"extreme", "extreme values", Call, 0.07},
      {"strided", "non-contiguous inputs", Call, 0.12},
      {"channels_last", "channels_last", Call, 0.2},
      {"step", "an optimizer step", BeforeCall, 0.5},
      {"load", "load_state_dict", BeforeCall, 0.12, true},
      {"copy", "deepcopy", BeforeCall, 0.06, true},
  });
}();

using Manners = std::set<std::string>;

struct Call {
  /// One for each axis.
  std::vector<int64_t> sizes;
  Manners manners;

  bool operator==(const Call&) const = default;
};

struct Network {
  Source source;
  Interface interface;
  /// From program/options.h.
  std::set<std::string> options;
  Manners manners;
  /// Only this one is compiled; empty for the whole.
  std::string submodule;
  std::vector<Call> calls;

  bool operator==(const Network&) const = default;

  [[nodiscard]] bool is_users() const { return !source.file.empty(); }
  /// In the whole or in any call.
  [[nodiscard]] bool has(const std::string& manner) const;
  [[nodiscard]] bool is_half() const {
    return has("autocast") || has("bfloat16") || has("float16");
  }
};

/// As `/path/file.py:function`, with the digest. Empty for a generated one.
std::string identity_of(const Source& source);

/// With a generated model's interface, and without what cannot apply or would have no effect.
Network tidied(Network network);

std::string to_text(const Network& network);
/// Throws ParseError.
Network parse_network(std::string_view text);
/// Reads what the survey has learnt. Throws ParseError.
Interface interface_in(const Json& facts);

}  // namespace torchrift::network
