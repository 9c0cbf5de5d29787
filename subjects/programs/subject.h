#pragma once

#include "program/program.h"
#include "subjects/families.h"

namespace torchrift {

/// The families whose IR is `Program`.
std::vector<Family> program_families();

SubjectPtr subject_of(Program program);

/// One that every route should get right, with a view, a write, dynamic shapes and a backward pass.
Program sample_program();

}  // namespace torchrift
