#pragma once

#include <string>

#include "cli/commands.h"
#include "corpus/store.h"

/// The parts of an issue draft that take a run of the target.
namespace torchrift::cli {

/// As `torch.utils.collect_env` prints it. Empty unless `--python` has the finding's PyTorch.
std::string environment_of(const Options& options, const Target& found_in);

/// Runs the reproducer in the sandbox, and writes its log for `tlparse` to `options.output`.
void write_trace(const Options& options, const Finding& finding);

}  // namespace torchrift::cli
