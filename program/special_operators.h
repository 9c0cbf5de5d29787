#pragma once

#include <algorithm>

#include "program/operator.h"

/// Entries that stand for far more than a call of ATen.
namespace torchrift {

inline bool is_optimizer(const Operator& op) { return op.is_for_target && op.runs_as == "detach"; }

/// The module without which Inductor has no flex attention for the CPU.
inline constexpr const char* kFlexTemplate = "torch._inductor.codegen.cpp_flex_attention_template";

inline bool is_flex_attention(const Operator& op) { return op.name == "flex_attention"; }

inline bool has_flex_attention(const Program& program) {
  return std::ranges::any_of(
      program.body, [](const Statement& statement) { return is_flex_attention(*statement.op); });
}

}  // namespace torchrift
