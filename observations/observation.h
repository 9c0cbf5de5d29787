#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "observations/elements.h"
#include "support/dtype.h"

namespace torchrift {

enum class Role : uint8_t { Output, Input, Gradient };

/// One value, as it was after one step. The values of an observation form a tree: each comes
/// before its parts, and its name is its path.
struct Snapshot {
  size_t step = 0;
  Role role = Role::Output;
  /// The Python expression for it, such as `out["a"].x[3]`, `len(log)` or `x.grad`.
  std::string name;

  /// Its Python class; empty for a plain tensor.
  std::string type;
  /// What is no number: a string, a dict's keys, a set's members, a tensor's device.
  std::string text;
  /// The earlier path that leads to the same object. Its parts are listed there.
  std::string same_as;

  /// As in `torch.float32`; a string, since a faulty compiler may return any. Empty for a value
  /// without elements.
  std::string dtype_name;
  Shape shape;
  bool requires_grad = false;
  /// Equal, within a step, for tensors that share storage. 0 for an empty tensor.
  int64_t storage = 0;
  Elements elements;

  /// A digest of what the path held before the call; 0 when it held nothing, or nobody looked.
  uint64_t before = 0;
  /// The call has left it as it was. The elements of a large one are then left out.
  bool is_untouched = false;
  /// The script's own compiler backend has written it.
  bool is_backends = false;
  /// A route need not have it, as with a library's cache.
  bool is_optional = false;
  /// For a gradient: an optimizer would treat zeros otherwise than None.
  bool is_optimized = false;

  [[nodiscard]] bool has_elements() const { return !dtype_name.empty(); }
  [[nodiscard]] bool lacks_its_elements() const {
    return has_elements() && elements.empty() && element_count(shape) > 0;
  }
};

enum class Outcome : uint8_t { Returned, Raised, Crashed, TimedOut, OutOfMemory };

/// The root cause of an exception, without the compiler's wrappers. For a crash, `type` is the
/// signal. For a timeout and a blow-up, `limit` is the seconds or bytes allowed.
struct Failure {
  std::string type;
  /// The classes that `type` and its wrappers derive from: what an `except` clause can catch.
  std::vector<std::string> caught_as;
  std::string message;
  /// The innermost frame in the library, as `torch/file.py:function`.
  std::string frame;
  std::string traceback;
  int64_t limit = 0;
  /// Dynamo's `suppress_errors` has swallowed it, and run the code in eager.
  bool is_suppressed = false;
  /// The arguments lay within the sizes that the user has declared.
  bool was_promised = false;
};

/// Something that the user's code did against PyTorch's or Pyro's rules.
struct Mistake {
  /// Empty for none.
  std::string what;
  std::string cure;
  /// In the script; 0 when unknown.
  int line = 0;
};

/// A part of the compiler that has had a hand in a run, and that can be switched off.
struct Suspect {
  /// Such as `lowering of aten.any`.
  std::string name;
  /// Those of one group are first switched off together.
  std::string group;
  /// As `torch/file.py:line`; empty when unknown.
  std::string place;
  /// Python that switches it off for a user; empty when there is none.
  std::string workaround;
};

/// All that was seen of one run of a program, or of one call in a script.
struct Observation {
  Outcome outcome = Outcome::Returned;
  Failure failure;
  /// Up to the step that failed.
  std::vector<Snapshot> snapshots;
  int64_t compiled_graphs = 0;
  /// Of a generated module: those that Python ran itself, and those where Dynamo gave up.
  std::vector<int> interpreted_lines;
  std::vector<int> stopping_lines;
  /// What the observer had to leave out, and why.
  std::vector<std::string> not_compared;

  // What ran, as evidence for an excuse.
  bool draws_random = false;
  bool uses_half = false;
  bool saw_non_finite = false;
  bool asks_if_compiled = false;
  /// Why PyTorch leaves a result open.
  std::vector<std::string> hazards;
  Mistake mistake;
  /// When they were asked for. Those that act last come first.
  std::vector<Suspect> suspects;

  /// The snapshot of the same expression at the same step, or null. For many, use an `Index`.
  [[nodiscard]] const Snapshot* counterpart(const Snapshot& snapshot) const;
};

/// Finds counterparts in an observation, which must outlive it.
class Index {
 public:
  explicit Index(const Observation& observation);

  [[nodiscard]] const Snapshot* counterpart(const Snapshot& snapshot) const;

 private:
  std::map<std::pair<size_t, std::string_view>, const Snapshot*> by_path_;
};

/// The sides of one comparison.
struct ObservedPair {
  Observation eager;
  Observation other;
  /// The reference in float64, where there is one.
  Observation float64;
};

/// Follows a tensor's name in the name of a stretch of its elements.
inline constexpr std::string_view kStretch = ".flatten()[";

/// Only the named values, and of a large one only the stretch around the element at `position`.
Observation excerpt(const Observation& whole, size_t step, const std::vector<std::string>& names,
                    size_t position);

}  // namespace torchrift
