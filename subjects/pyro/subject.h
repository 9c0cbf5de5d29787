#pragma once

#include "program/pyro/model.h"
#include "subjects/families.h"

namespace torchrift::pyro {

Family family();

SubjectPtr subject_of(Model model);

}  // namespace torchrift::pyro
