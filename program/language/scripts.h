#pragma once

#include "program/language/listing.h"
#include "program/python/scripts.h"

/// Whole Python files for a program of the family `python`.
namespace torchrift::language {

/// A route may need a module where the program has only a function.
python::Harness harness_of(const Program& program, bool needs_module);

/// Defines `main(observe)`, which makes the calls and then reports their results and all that the
/// caller can reach. Each compilation has the function at the same lines.
Listing worker_module(const Program& program, const python::Harness& harness,
                      const python::Compilation& compilation);

/// The shortest script that makes this one check.
std::string reproducer(const Program& program, const python::Harness& harness,
                       const python::Compilation& compilation, const python::Check& check);

/// Compares all that the worker's module reports. `limits` are as in `python::Scrutiny`.
std::string self_checking_script(const Program& program, const python::Harness& harness,
                                 const python::Compilation& compilation,
                                 const std::vector<std::string>& limits);

/// What the target must have, as `Worker::has_module` takes it; empty for nothing.
std::string needs_of(const Program& program);

}  // namespace torchrift::language
