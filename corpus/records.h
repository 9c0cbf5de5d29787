#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "corpus/extent.h"
#include "corpus/trait.h"
#include "observations/observation.h"
#include "observations/run.h"
#include "observations/target.h"
#include "observations/verdict.h"

/// What the store keeps. Programs are in their text form, so that any family's can be kept.
namespace torchrift {

/// A program that reached something new.
struct CorpusEntry {
  std::string family;
  std::string program;
  /// What it was first to reach. Empty when it has not run on this target yet.
  std::vector<uint32_t> features;
};

/// One program on which a route differs from eager.
struct Case {
  int64_t id = 0;
  std::string family;
  Symptom symptom;
  std::string detail;
  std::string original;
  /// The simplest form so far.
  std::string reduced;
  /// How often its reduction has been started.
  int64_t attempts = 0;
  /// A person has taken it out of a finding, so it joins none.
  bool is_split = false;
  /// Why this build cannot read it; empty when it can.
  std::string unreadable;
};

/// The parts of a reduced program that its fault needs.
struct Essentials {
  std::vector<std::string> operators;
  /// Sorted.
  std::vector<Trait> traits;
  /// Only a finding has one.
  Extent extent;

  [[nodiscard]] bool has(const Trait& trait) const { return std::ranges::count(traits, trait) > 0; }
  bool operator==(const Essentials&) const = default;
};

/// What a person has decided about a finding. All are empty until then.
struct Triage {
  std::string decision;
  std::string note;
  std::string url;
  std::string duplicate_of;
  /// Grows with each change and each undoing.
  int64_t revision = 0;
};

/// What one campaign saw of a finding.
struct Sighting {
  enum class Result : uint8_t { Same, Different, Gone };

  Result result = Result::Same;
  std::string detail;
};

/// Such as the operator `add`, or a dress.
struct Part {
  std::string kind;
  std::string name;
  auto operator<=>(const Part&) const = default;
};
/// By part and route, the programs that reached a verdict.
using PartCounts = std::map<std::pair<Part, std::string>, int64_t>;

/// In which releases a fault shows. Each version is empty where none that was tried is that one.
struct Bisection {
  struct Try {
    std::string version;
    /// "bad", "good" or "not tried".
    std::string result;
    std::string detail;
  };

  std::string first_bad;
  std::string last_good;
  std::string fixed_in;
  /// The oldest first. Empty when it has not been bisected.
  std::vector<Try> tries;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bisection::Try, version, result, detail)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bisection, first_bad, last_good, fixed_in, tries)

/// One cause.
struct Finding {
  /// A hash of the signature, so the same in every database.
  std::string id;
  std::string signature;
  std::string title;
  std::string family;
  Symptom symptom;
  Essentials essentials;
  std::string detail;
  std::string reduced;
  std::string reproducer;
  /// Where a silent fault shows.
  size_t step = 0;
  std::string expression;
  /// For each route: "agrees", "differs", or the reason for a skip.
  std::vector<std::pair<std::string, std::string>> stages;
  /// The submodule that goes wrong, or those that do when fused. Empty when none is known.
  std::vector<Submodule> layers;
  /// What cures it when switched off. It has no name when none is known.
  Suspect culprit;
  /// Its title in the keys of its traits, as suppressions may have it. Empty when that is its
  /// title.
  std::string plain_title;
  Bisection bisection;

  // Filled in by the store.
  std::string status;
  int64_t count = 0;
  int64_t case_id = 0;
  std::string original;
  std::string first_seen;
  std::string last_seen;
  std::string first_version;
  std::string last_version;
  Triage triage;
};

}  // namespace torchrift
