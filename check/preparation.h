#pragma once

#include <map>
#include <string>

#include "executors/script_worker.h"

/// Edits that make a script stand alone. A run decides whether each keeps the fault.
namespace torchrift::scripts {

/// With the code of the modules beside it in the place of their imports.
void inline_siblings(source::Node& module, ScriptWorker& worker);

/// Has the script set its own command line.
void inline_arguments(source::Node& module, const std::vector<std::string>& arguments);

/// Gives every `torch.compile` this backend, and drops the options that only Inductor takes.
void set_backend(source::Node& module, const std::string& backend);

/// Makes every handler raise again, and Dynamo suppress nothing, so that an exception ends the
/// script.
void let_exceptions_escape(source::Node& module);

/// The variables for PyTorch that the script sets by `os.environ[...] = ...` at its top level.
std::map<std::string, std::string> environment_of(const source::Node& module);
void set_environment(source::Node& module, const std::map<std::string, std::string>& variables);

/// Seeds the generators as torchrift's own runs do. After the imports.
void add_seeds(source::Node& module);

/// The calls and bare decorators that are `torch.compile` or one of its other spellings.
void for_each_compile(source::Node& module, const std::function<void(source::Node& call)>& editor);

}  // namespace torchrift::scripts
