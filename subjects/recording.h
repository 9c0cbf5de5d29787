#pragma once

#include "subjects/subject.h"
#include "support/channel.h"

/// Trials for a machine that has only Python and PyTorch. `python worker --replay` runs them there.
namespace torchrift {

/// An object of `program`, `route` and the `modules` to run.
Json record_requests(const Pairing& pairing);

/// For such an object once it also has `target` and `replies`. Throws when it is malformed.
Verdict judge_replies(const Json& record);

}  // namespace torchrift
