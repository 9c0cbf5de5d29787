#pragma once

#include "program/flow/flow.h"
#include "subjects/families.h"

namespace torchrift::flow {

Family family();

SubjectPtr subject_of(Flow flow);

}  // namespace torchrift::flow
