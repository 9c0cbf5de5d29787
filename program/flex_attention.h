#pragma once

#include <algorithm>

#include "program/operator.h"

/// The one operator that takes Python functions, and that Inductor makes from a template.
namespace torchrift {

/// The module without which Inductor has none for the CPU.
inline constexpr const char* kFlexTemplate = "torch._inductor.codegen.cpp_flex_attention_template";

inline bool is_flex_attention(const Operator& op) { return op.name == "flex_attention"; }

inline bool has_flex_attention(const Program& program) {
  return std::ranges::any_of(
      program.body, [](const Statement& statement) { return is_flex_attention(*statement.op); });
}

}  // namespace torchrift
