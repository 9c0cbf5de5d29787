#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "corpus/store.h"
#include "support/error.h"

/// What people decide about findings. Each throws UserError for what it cannot record.
namespace torchrift {

/// Besides "duplicate", which comes with `duplicate_of`.
inline constexpr std::array kDecisions{"confirmed", "reported", "wont-fix", "not-a-bug",
                                       "untriaged"};

/// What is not given stays as it is.
struct TriageChange {
  std::optional<std::string> decision;
  std::optional<std::string> note;
  std::optional<std::string> url;
  std::optional<std::string> duplicate_of;
  /// A case to take out of the finding. It becomes pending, and is then reduced to one of its own.
  std::optional<int64_t> split;
};

/// By id, the `Triage::revision` that a person has looked at.
using Revisions = std::map<std::string, int64_t>;

/// Someone else has decided since.
struct StaleDecision : UserError {
  using UserError::UserError;
};

/// For all the findings or for none. The start of an id will do.
void decide(Store& store, const std::vector<std::string>& ids, const TriageChange& change,
            const Revisions& seen = {});

/// Takes back each one's latest change that still stands.
void undo_decision(Store& store, const std::vector<std::string>& ids, const Revisions& seen = {});

}  // namespace torchrift
