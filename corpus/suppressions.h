#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "corpus/records.h"
#include "support/pattern.h"

namespace torchrift {

/// A known bug, which no longer fails a campaign.
struct Suppression {
  /// By field of a finding, what must occur in it. All must match.
  std::map<std::string, Pattern> patterns;
  /// At least one is given.
  std::string reason;
  std::string url;
  /// The file and the line, for errors.
  std::string place;

  [[nodiscard]] std::string explanation() const;
};

class Suppressions {
 public:
  /// None.
  Suppressions() = default;
  /// Throws UserError, naming the line.
  explicit Suppressions(const std::filesystem::path& file);

  /// Those that come with torchrift: corpus/known_issues.toml.
  static std::filesystem::path shipped_file();

  /// Null when none matches. Throws UserError, naming the line, for a pattern that takes too long.
  [[nodiscard]] const Suppression* match(const Finding& finding) const;

 private:
  std::vector<Suppression> entries_;
};

}  // namespace torchrift
