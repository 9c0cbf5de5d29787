#pragma once

#include <filesystem>

#include "observations/run.h"
#include "support/channel.h"
#include "trial/runnable.h"

/// How the runtime is asked for a trial's runs, where the target makes the references itself.
namespace torchrift {

/// What `instrument_for` of runtime/torchrift_runtime/observing/rounding.py reads.
Json instrument_for(const Request& request);

/// The keys that `Recorder` of runtime/torchrift_runtime/observing/recorder.py reads.
Json runtime_request(const Request& request, const std::filesystem::path& spool);

/// Puts the reasons of the hazards in place of the names that the runtime reports.
void explain_hazards(Run& run);

}  // namespace torchrift
