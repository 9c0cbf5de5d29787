#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace torchrift {

/// How a run differs from eager, from the gravest to the least grave.
enum class Kind : uint8_t {
  Value,
  Mutation,
  Gradient,
  Shape,
  DType,
  Aliasing,
  RequiresGrad,
  Crash,
  Hang,
  Memory,
  Exception,
  MissingException,
  ExceptionType,
};

std::string_view name_of(Kind kind);
std::optional<Kind> parse_kind(std::string_view name);
/// Whether both runs finish, so that only a comparison shows the fault.
inline bool is_silent(Kind kind) { return kind < Kind::Crash; }

/// What stays the same while a case is reduced.
struct Symptom {
  Kind kind = Kind::Value;
  /// The first route that shows it. Oracles leave this empty.
  std::string stage;
  /// For an exception its type, innermost library frame and scrubbed message; a crash's signal.
  std::string type;
  std::string frame;
  std::string message;

  bool operator==(const Symptom&) const = default;
};

struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

/// Where a difference was seen, and what a script needs to see it again.
struct Evidence {
  size_t step = 0;
  /// The path of the value.
  std::string name;
  /// The other value, for aliasing.
  std::string second_name;
  /// For a difference that is not in numbers: Python whose results are unequal.
  std::string expression;
  /// Of the element that is furthest off.
  size_t position = 0;
  /// When the default of `assert_close` would hide the fault, or fail without it.
  std::optional<Tolerance> tolerance;
  bool eager_has_nan = false;
  int64_t limit = 0;
  /// One line for a person.
  std::string detail;
};

struct Verdict {
  enum class Result : uint8_t {
    Pass,
    Fail,
    Excused,   ///< it ran and differs, and what ran explains that
    Refused,   ///< the route declines it on purpose
    NotTried,  ///< it did not run, or nothing can be said of the run
    Broken,    ///< the machine failed, and not the target
  };

  Result result = Result::Pass;
  /// For a skip. Campaigns count by it, so it names a kind of reason and holds no data.
  std::string reason;
  Symptom symptom;
  Evidence evidence;

  static Verdict pass() { return {}; }
  static Verdict fail(Symptom symptom, Evidence evidence) {
    return {.result = Result::Fail, .symptom = std::move(symptom), .evidence = std::move(evidence)};
  }
  static Verdict excused(std::string reason) { return {Result::Excused, std::move(reason)}; }
  static Verdict not_tried(std::string reason) { return {Result::NotTried, std::move(reason)}; }

  [[nodiscard]] bool passed() const { return result == Result::Pass; }
  [[nodiscard]] bool failed() const { return result == Result::Fail; }
  [[nodiscard]] bool skipped() const { return !passed() && !failed(); }
  /// It ran, was compared, and has no fault.
  [[nodiscard]] bool is_sound() const { return passed() || result == Result::Excused; }
};

/// For a person: what differs, or why it is skipped, with the error that says so.
std::string explanation_of(const Verdict& verdict);

}  // namespace torchrift
