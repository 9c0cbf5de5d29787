#pragma once

#include <filesystem>
#include <string>

#include "executors/scratch.h"
#include "support/process.h"

/// How the target's Python is found and started.
namespace torchrift {

/// From a path or a command name; empty stands for torchrift's own. Throws UserError.
std::string resolve_python(const std::string& python);

/// The Clang of torchrift's own environment. Empty when it has none, or `CXX` names a compiler.
std::string quick_compiler();

/// The Python code that torchrift runs inside the target.
std::filesystem::path runtime_folder();

/// Runs `script` on one core, with its temporary files and compile caches in `scratch`.
Command interpreter_command(const std::string& python, const std::string& script,
                            const Scratch& scratch);

}  // namespace torchrift
