#pragma once

#include <functional>
#include <string>

#include "trial/trial.h"

namespace torchrift {

/// Whether its parts can be switched off, in a few seconds each.
bool may_have_a_culprit(const Route& route);

/// The part of the compiler without which the failure is gone. Of several, the one that acts last:
/// all before it has handed on a right program. It has no name when no single part cures it.
Suspect find_culprit(
    Runnable& runnable, const Route& route, const Judgement& failure,
    const std::function<void(const std::string&)>& on_try = [](const std::string&) {});

}  // namespace torchrift
