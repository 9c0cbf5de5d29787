#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "executors/script_worker.h"

/// Scripts that hold only the operators of one call, as the runtime's cutout.py writes them.
namespace torchrift::scripts {

inline constexpr std::string_view kRecordedValuesComment =
    "# Its tensors hold recorded values, which may be weights of the model.\n";

/// The run's cut-outs, each alone and then with what `original` does to set up its compiler.
std::vector<std::string> standing_alone(ScriptWorker& worker, const ScriptRun& run,
                                        const std::string& original);

/// Whether any of its tensors is written out, and not made by a constructor.
bool has_recorded_values(ScriptWorker& worker, const std::string& script);

/// `save` gets the bytes of each tensor that the script embeds, and returns a file's name.
std::string with_data_in_files(ScriptWorker& worker, const std::string& script,
                               const std::function<std::string(const std::string&)>& save);

}  // namespace torchrift::scripts
