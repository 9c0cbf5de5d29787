#pragma once

#include "program/program.h"

namespace torchrift {

/// Makes every use of `from`, among the results too, a use of `to`.
void replace_uses(Program& program, ValueId from, const Argument& to);

/// Removes the definition of `input.id` and makes it this input instead.
void replace_by_input(Program& program, const Input& input);

/// Removes definitions that nothing uses, and steps that refer to them. Writes always stay.
void remove_dead_code(Program& program);

/// Numbers the values in order of definition, so that equal programs have equal text.
void renumber(Program& program);

/// `input` with another shape. Listed values are cropped, or repeat the last along a dimension.
/// Requires the same rank.
Input with_shape(const Input& input, const Shape& shape);

/// `input` with another dtype, its fill adapted to that.
Input with_dtype(const Input& input, DType dtype);
/// What a `convert()` step makes of an argument's dtype.
DType converted(DType dtype);

Input resized(const Input& input, const Resize& resize);

bool rebuilds_arguments(const Step& step);

/// Makes the inputs those that the step builds.
void apply_step(const Step& step, std::vector<Input>& inputs);

}  // namespace torchrift
