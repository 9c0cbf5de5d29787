#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "fuzz/settings.h"
#include "routes/routes.h"
#include "subjects/families.h"

namespace torchrift {

/// The endless series of distinct self-checking scripts that a seed gives. Families and routes
/// take turns.
class ScriptSeries {
 public:
  struct Item {
    SubjectPtr program;
    const Route* route = nullptr;
    std::string script;
  };

  /// Throws UserError when none of the routes takes any of the families.
  explicit ScriptSeries(const CampaignSettings& settings);
  Item next();

 private:
  uint64_t seed_;
  bool uses_cuda_;
  size_t turn_ = 0;
  std::vector<std::pair<const Family*, const Route*>> turns_;
  std::set<uint64_t> seen_;
};

}  // namespace torchrift
