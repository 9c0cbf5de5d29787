#pragma once

#include <optional>
#include <string>

#include "program/program.h"
#include "program/python/fill.h"

/// The names of regions and of state, and the ways to them.
namespace torchrift::python {

/// The variable that holds the outermost module.
inline constexpr const char* kModel = "model";

/// Where code stands: in a region, or outside the program, in the scenario.
using Viewpoint = std::optional<size_t>;

/// `fn`, `cls` and `id`.
Words region_words(const Program& program, size_t region);
/// The attribute, or under a plain function the variable, that holds a module or layer.
std::string member_name(const Program& program, size_t region);
/// The expression for it, with its wrapper. `reads` lets wrappers on the way forward attributes.
std::string member_path(const Program& program, Viewpoint from, size_t region, bool reads);

/// All words for state's templates. Requires that the viewpoint reaches it.
Words state_words(const Program& program, Viewpoint from, const Input& state, bool reads);
std::string read_state(const Program& program, size_t from, const Input& state);
std::string observed_state(const Program& program, const Input& state);
/// For `Harness::state_reads`. Leaves out what reading changes or cannot find.
std::optional<Lines> reads_from_outside(const Program& program);
/// The line of a scenario that gives state the content that `state` describes.
std::string set_state(const Program& program, const Input& state);

}  // namespace torchrift::python
