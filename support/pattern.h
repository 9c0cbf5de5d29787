#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace torchrift {

/// A regular expression in ECMAScript's syntax, over bytes, matched by PCRE2. Threads may share
/// one. Throws UserError for a bad pattern, and for a match that backtracks beyond a fixed limit.
class Pattern {
 public:
  /// The whole match, then each group. A group that took no part is empty.
  using Groups = std::vector<std::string>;

  explicit Pattern(std::string_view source);

  [[nodiscard]] bool occurs_in(std::string_view text) const;
  /// The first match.
  [[nodiscard]] std::optional<Groups> search(std::string_view text) const;
  [[nodiscard]] std::vector<Groups> search_all(std::string_view text) const;
  /// A match of the whole text.
  [[nodiscard]] std::optional<Groups> match(std::string_view text) const;
  /// In `replacement`, `$1` is the first group and `$$` a dollar sign.
  [[nodiscard]] std::string replace_all(std::string_view text, std::string_view replacement) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace torchrift
