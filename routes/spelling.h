#pragma once

#include <string>

#include "program/python/harness.h"

/// Python that several routes share.
namespace torchrift {

/// The arguments as a tuple. Copies, for a route that would write to them while it traces.
std::string example_inputs(const python::Harness& harness, bool are_copies = false);

/// Inductor's settings that the harness asks for, as a dict; empty when there are none.
std::string inductor_settings(const python::Harness& harness, python::Lines settings = {});

/// Adds the lines that write `value` to a file in memory named `file`, to be read back.
void save_to_memory(python::Compilation& compilation, const std::string& save,
                    const std::string& value);

/// Applies `pickle` or `deepcopy`, whichever the harness has, to the variable.
void copy_if_asked(python::Compilation& compilation, const python::Harness& harness,
                   const std::string& variable);

}  // namespace torchrift
