#pragma once

#include <functional>
#include <string>

#include "program/program.h"
#include "program/python/fill.h"

namespace torchrift::python {

/// Builds the arguments and runs the setup.
Lines input_lines(const Program& program, const std::vector<Input>& inputs);

/// The backward pass from `out`, which is a tensor or a tuple of so many.
Lines backward_lines(Backward backward, size_t results);

/// Plays the scenario on `fn`, up to and including the step `last_step`. `after_step` adds the
/// lines that look at a call or a backward pass. That pass runs in `around_backward`, if given.
Lines step_lines(const Program& program, size_t last_step, const std::string& around_backward,
                 const std::function<void(size_t step, Lines& lines)>& after_step);

/// Whether its steps up to the first restart also run in a fork, before all others.
bool uses_a_second_process(const Program& program);

}  // namespace torchrift::python
