#pragma once

#include <string>

#include "check/check.h"
#include "corpus/store.h"

namespace torchrift::scripts {

/// The family of findings that come from users' scripts.
inline constexpr const char* kFamily = "script";

struct Filed {
  std::string id;
  bool is_new = false;
};

/// Stores a discrepancy as a case of the finding that has its cause, which is added when new. A
/// wrong result is first reduced a little, since its cause shows only in the operators it needs.
Filed file_discrepancy(Store& store, ScriptWorker& worker, const std::string& script,
                       const Report& report, const Progress& progress);

}  // namespace torchrift::scripts
