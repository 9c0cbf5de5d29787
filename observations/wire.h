#pragma once

#include <nlohmann/json.hpp>

#include "observations/observation.h"
#include "observations/run.h"
#include "observations/spool.h"
#include "observations/target.h"
#include "observations/verdict.h"
#include "support/channel.h"

/// The JSON form in which the runtime sends observations and the store keeps them. A few elements
/// stand in it as the hex of little-endian 64-bit words, so that NaN and large integers survive;
/// more lie in a spool. Reading throws a `std::exception` on anything malformed.
namespace torchrift {

void to_json(Json& json, const Observation& observation);
void from_json(const Json& json, Observation& observation);
/// Without a spool, all elements must stand in the JSON.
Observation read_observation(const Json& json, const Spool* spool);
/// Its steps read their snapshots from the spool when asked, and throw UserError for garbled ones.
Run read_run(const Json& json, const std::shared_ptr<const Spool>& spool);

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Suspect, name, group, place, workaround)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Submodule, name, type, caller, place, follows)

void to_json(Json& json, const Target& target);
void from_json(const Json& json, Target& target);
void to_json(Json& json, const Symptom& symptom);
void from_json(const Json& json, Symptom& symptom);

}  // namespace torchrift
