#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "oracles/noise.h"
#include "oracles/pairs.h"
#include "support/text.h"

namespace torchrift {
namespace {

constexpr size_t kLongestQuote = 200;

template <class T>
Verdict differs(Kind kind, const Snapshot& snapshot, std::string_view property, const T& eager,
                const T& other) {
  return Verdict::fail(
      {.kind = kind}, {.step = snapshot.step,
                       .name = snapshot.name,
                       .detail = fmt::format("{} has {} {} in eager and {} compiled", snapshot.name,
                                             property, eager, other)});
}

std::string class_of(const Snapshot& snapshot) {
  return snapshot.type.empty() ? "Tensor" : snapshot.type;
}

Verdict other_type(const Snapshot& eager, const Snapshot* other) {
  const bool is_about_a_tensor = eager.type.empty() || (other != nullptr && other->type.empty());
  Verdict verdict =
      differs<std::string>(is_about_a_tensor ? Kind::Shape : kind_for(eager.role), eager, "type",
                           class_of(eager), other == nullptr ? "nothing" : class_of(*other));
  if (other != nullptr) verdict.evidence.expression = fmt::format("type({}).__name__", eager.name);
  return verdict;
}

Verdict other_text(const Snapshot& eager, const Snapshot& other) {
  const auto quoted = [](const std::string& text) {
    return text.empty() ? "plain" : shorten(text, kLongestQuote);
  };
  std::string expression = fmt::format("repr({})", eager.name);
  if (eager.type.ends_with("set")) expression = fmt::format("sorted(map(repr, {}))", eager.name);
  // Of a tensor it is the device or the layout, which `assert_close` compares.
  if (eager.has_elements()) expression.clear();
  return Verdict::fail({.kind = eager.has_elements() ? Kind::DType : kind_for(eager.role)},
                       {.step = eager.step,
                        .name = eager.name,
                        .expression = expression,
                        .detail = fmt::format("{} is {} in eager and {} compiled", eager.name,
                                              quoted(eager.text), quoted(other.text))});
}

Verdict other_identity(const Snapshot& eager, const Snapshot& other) {
  const bool is_lost = !eager.same_as.empty();
  const std::string& second = is_lost ? eager.same_as : other.same_as;
  return Verdict::fail({.kind = Kind::Aliasing, .message = is_lost ? "lost" : "added"},
                       {.step = eager.step,
                        .name = eager.name,
                        .second_name = second,
                        .expression = fmt::format("{} is {}", eager.name, second),
                        .detail = fmt::format("{} and {} are one object only {}", eager.name,
                                              second, is_lost ? "in eager" : "when compiled")});
}

/// A text or a size may come from a number, as in `f"{loss:.7f}"` or `nonzero(x > 0)`.
Verdict unless_rounding_decides(Verdict failure, const Snapshot& eager, References& references) {
  const auto has_moved = [&](const References::Reference* run) {
    const Snapshot* moved = run == nullptr ? nullptr : run->index.counterpart(eager);
    return moved != nullptr && (moved->text != eager.text || moved->shape != eager.shape);
  };
  for (size_t number = 0; number < references.probe_count(); ++number) {
    const References::Reference* probe = references.probe(number);
    if (!has_moved(probe)) continue;
    if (references.control() == nullptr || has_moved(references.control())) break;
    return Verdict::excused(reason_for_moving(probe->observation));
  }
  return failure;
}

Verdict same_form(const Snapshot& eager, const Snapshot& other, const Comparison& runs) {
  const bool has_other_type =
      eager.type != other.type &&
      (runs.promises.python_types || eager.has_elements() != other.has_elements());
  if (has_other_type) return other_type(eager, &other);
  if (eager.same_as != other.same_as)
    return runs.promises.aliasing ? other_identity(eager, other) : Verdict::pass();
  if (eager.shape != other.shape) {
    return unless_rounding_decides(differs(Kind::Shape, eager, "shape", eager.shape, other.shape),
                                   eager, runs.references);
  }
  if (eager.dtype_name != other.dtype_name)
    return differs(Kind::DType, eager, "dtype", eager.dtype_name, other.dtype_name);
  if (eager.text == other.text) return Verdict::pass();
  return unless_rounding_decides(other_text(eager, other), eager, runs.references);
}

Verdict sharing(const Snapshot& first, const Snapshot& second, bool is_lost) {
  return Verdict::fail(
      {.kind = Kind::Aliasing, .message = is_lost ? "lost" : "added"},
      {.step = first.step,
       .name = first.name,
       .second_name = second.name,
       .detail = fmt::format("{} and {} share storage only {}", first.name, second.name,
                             is_lost ? "in eager" : "when compiled")});
}

}  // namespace

Verdict same_structure(const Pairs& pairs, const Comparison& runs) {
  Verdict verdict;
  // Once an owner differs with good reason, so may the list of its parts.
  bool may_lack_parts = false;
  for (const Pair& pair : pairs) {
    if (pair.has_both()) {
      may_lack_parts |= pair.eager->text != pair.other->text ||
                        pair.eager->same_as != pair.other->same_as || pair.other->is_backends;
    }
    if (!pair.is_the_calls_doing()) continue;
    if (pair.has_both()) {
      if (keep_gravest(verdict, same_form(*pair.eager, *pair.other, runs))) break;
    } else if (pair.either().role != Role::Gradient && !pair.eager->is_optional &&
               !may_lack_parts) {
      return other_type(*pair.eager, nullptr);
    }
  }
  return verdict;
}

Verdict same_requires_grad(const Pairs& pairs) {
  for (const Pair& pair : pairs) {
    if (pair.has_both() && pair.is_the_calls_doing() &&
        pair.eager->requires_grad != pair.other->requires_grad) {
      return differs(Kind::RequiresGrad, *pair.eager, "requires_grad", pair.eager->requires_grad,
                     pair.other->requires_grad);
    }
  }
  return Verdict::pass();
}

Verdict same_aliasing(const Pairs& pairs, const Promises& promises) {
  Verdict verdict;
  // By step and storage, the first tensor in it.
  std::map<std::pair<size_t, int64_t>, const Pair*> first_in_eager;
  std::map<std::pair<size_t, int64_t>, const Pair*> first_in_other;
  for (const Pair& pair : pairs) {
    // Whether autograd steals or copies a gradient's storage is its own affair.
    if (!pair.has_both() || pair.eager->role == Role::Gradient) continue;
    const Snapshot& eager = *pair.eager;
    if (eager.storage == 0 || pair.other->storage == 0) continue;
    const Pair& with = *first_in_eager.insert({{eager.step, eager.storage}, &pair}).first->second;
    const Pair& compiled_with =
        *first_in_other.insert({{eager.step, pair.other->storage}, &pair}).first->second;
    if (with.other->storage != pair.other->storage) return sharing(*with.eager, eager, true);
    if (compiled_with.eager->storage == eager.storage) continue;
    if (promises.separate_storages) return sharing(*compiled_with.eager, eager, false);
    verdict = Verdict::excused("the batch fusions make siblings slices of one storage");
  }
  return verdict;
}

}  // namespace torchrift
