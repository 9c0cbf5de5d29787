#pragma once

#include <set>
#include <string>

#include "support/channel.h"

namespace torchrift {

/// Such as `sub dtype=int64` or `div rounding_mode=floor`: one circumstance of one operator.
/// Stored.
using Facets = std::set<std::string>;

/// How far a finding's fault reaches, as variants of its reproducer have shown. A case with a facet
/// on which it passes has another cause.
struct Extent {
  bool is_measured = false;
  /// The reproducer's own.
  Facets own;
  Facets fails;
  Facets passes;
  /// For a finding that only its extent tells from an older one: that one's titles, a line each.
  std::string beside;

  /// Those of these on which the fault does not show.
  [[nodiscard]] Facets excluded(const Facets& facets) const;
  bool operator==(const Extent&) const = default;
};

void to_json(Json& json, const Extent& extent);
void from_json(const Json& json, Extent& extent);

/// Such as `sub dtype=int32, int64; sub form=out`.
std::string described(const Facets& facets);

/// A finding's id.
std::string id_of(const std::string& signature);

/// For a finding that would have another's signature, and has these facets outside its extent.
std::string signature_outside(const std::string& signature, const Facets& excluded);

}  // namespace torchrift
