#pragma once

#include <functional>

#include "program/dress.h"
#include "program/program.h"

/// Puts dresses on and takes them off.
namespace torchrift {

/// Whether no statement has effects.
bool is_pure(const Program& program);

/// The most edits of a traced graph: each needs a marker of its own.
inline constexpr size_t kMostGraphEdits = 4;

/// Takes off every dress that could not be spelled as the program now is, so that any edit of a
/// program can be made without regard to them. Requires that each write has a destination.
void fit_dresses(Program& program);

/// Makes a region of `count` pieces of `parent`, from piece `first`. Returns its index.
size_t wrap(Program& program, size_t parent, size_t first, size_t count, const Dress& dress);

/// Hands the region's statements and state to its parent. The first becomes a plain function.
void dissolve(Program& program, size_t region);

/// Takes off the dresses that the filter names. State stays state, with a plain access.
void take_off(Program& program, const std::function<bool(const Dress&)>& filter);

/// Whether the access can hold this input, and take the assignments to it.
bool can_hold(const Program& program, const Input& input, const Dress& access);

}  // namespace torchrift
