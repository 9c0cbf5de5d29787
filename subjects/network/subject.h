#pragma once

#include "program/network/network.h"
#include "subjects/families.h"

namespace torchrift::network {

Family family();
SubjectPtr subject_of(Network network);

}  // namespace torchrift::network
