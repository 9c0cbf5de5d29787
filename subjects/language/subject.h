#pragma once

#include "program/language/program.h"
#include "subjects/families.h"

namespace torchrift::language {

Family family();
SubjectPtr subject_of(Program program);

}  // namespace torchrift::language
