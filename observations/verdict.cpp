#include "observations/verdict.h"

#include <algorithm>
#include <array>

#include "support/text.h"

namespace torchrift {
namespace {

// In the order of `Kind`. They are stored, and part of findings' ids.
constexpr std::array<std::string_view, 13> kKindNames{
    "value",     "mutation",          "gradient",      "shape", "dtype",
    "aliasing",  "requires-grad",     "crash",         "hang",  "memory",
    "exception", "missing-exception", "exception-type"};

}  // namespace

std::string_view name_of(Kind kind) { return kKindNames.at(static_cast<size_t>(kind)); }

std::optional<Kind> parse_kind(std::string_view name) {
  const auto* found = std::ranges::find(kKindNames, name);
  if (found == kKindNames.end()) return std::nullopt;
  return static_cast<Kind>(found - kKindNames.begin());
}

std::string explanation_of(const Verdict& verdict) {
  const std::string& detail = verdict.evidence.detail;
  if (verdict.failed()) return detail;
  return detail.empty() ? verdict.reason : verdict.reason + " (" + shorten(detail, 200) + ")";
}

}  // namespace torchrift
