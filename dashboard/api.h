#pragma once

#include <map>
#include <stdexcept>
#include <string>

#include "corpus/store.h"
#include "dashboard/source.h"

/// The JSON API of docs/dashboard.md, apart from HTTP. Paths are given without `/api/`.
namespace torchrift::dashboard {

using Parameters = std::map<std::string, std::string>;

/// A campaign saves every few seconds, so one that has been silent for this long was killed.
inline constexpr int kSilentSeconds = 30;

struct Refusal : std::runtime_error {
  Refusal(int status, const std::string& reason) : std::runtime_error(reason), status(status) {}
  int status;
};

/// These throw Refusal, or UserError for a bad request.
Json get(Store& store, const Source& source, const std::string& path,
         const Parameters& parameters = {});
Json post(Store& store, const std::string& path, const Json& body);

/// A whole number from 1 to `most`.
int64_t number_in(const std::string& text, const std::string& name, int64_t most = INT64_MAX);

// findings.cpp
Json list_findings(Store& store, const Suppressions& suppressions, Parameters parameters);
Json list_filters(Store& store);
// evidence.cpp
Json evidence_of(Store& store, const Finding& finding);
// overview.cpp
Json overview(Store& store);
// campaigns.cpp
Json list_campaigns(Store& store);
Json campaign(Store& store, int64_t id);
/// Of one campaign, or for 0 of the latest 30.
Json coverage(Store& store, const std::set<Part>& known, int64_t campaign_id);

}  // namespace torchrift::dashboard
