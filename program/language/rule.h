#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// The family `python`: programs of the language itself. See docs/language.md.
namespace torchrift::language {

/// Containers hold integers, and a dict's keys are short strings.
enum class Type : uint8_t {
  Statement,
  Block,
  Int,
  Small,  ///< from 0 to 3, for sizes and counts
  Divisor,
  Index,
  Float,
  Bool,
  Str,
  Key,
  List,
  Tuple,
  Range,
  Slice,
  Dict,
  View,  ///< a dict's values
  Set,
  Frozen,
  Deque,
  Rows,  ///< a list of lists
  Iter,
  Fn,     ///< from one integer to another
  Fn2,    ///< from two
  Obj,    ///< with an integer `a`, and a method `get`
  Error,  ///< a class of exception
  Context,
  Random,
  Tensor,
  Array,
  Other,  ///< only looked at, and never computed with
  // Only holes have these, which stand for several of the above.
  Number,
  Seq,
  Source,    ///< safe to iterate while it changes
  Iterable,  ///< to be used up at once
  Sets,
  Sized,
  Any,
};

/// As a template spells it.
std::string_view name_of(Type type);
bool accepts(Type hole, Type value);

/// Where a rule stands, or must stand.
using Scope = uint8_t;
inline constexpr Scope kHasK = 1;  ///< the integer `k` is bound, by a loop or as a parameter
inline constexpr Scope kInLoop = 2;
inline constexpr Scope kInFunction = 4;
inline constexpr Scope kInGenerator = 8;
inline constexpr Scope kBetweenCalls = 16;

using Flags = uint16_t;
/// It says nothing of a fault, so no finding is named after it, and reduction may put it in.
inline constexpr Flags kPlain = 1 << 5;
inline constexpr Flags kVariable = 1 << 6;
/// It often does, so most of its statements get a `try`.
inline constexpr Flags kRaises = 1 << 7;
/// It changes a class, so each run defines the classes anew.
inline constexpr Flags kAltersClasses = 1 << 8;
inline constexpr Flags kBreaksGraph = 1 << 9;
inline constexpr Flags kSince310 = 1 << 10;
inline constexpr Flags kSince311 = 1 << 11;
inline constexpr Flags kSince312 = 1 << 12;
/// It writes past a subclass of `dict`. That corrupts an `OrderedDict`, so none may be in reach.
inline constexpr Flags kBypassesOrder = 1 << 13;
/// It traces many operators, and so costs as much as several others.
inline constexpr Flags kIsDear = 1 << 14;
/// It runs a backward pass, which Dynamo traces only when it is told to.
inline constexpr Flags kDifferentiates = 1 << 15;

/// One construct. In its templates:
///
///     `a;b;c`    a choice, which may hold holes. Stored programs keep its index, so only append.
///     `?a;b;c`   the same index as the rule's first choice
///     $int       an expression of this type; in $^int, `k` is bound
///     $&int      a variable; $=int is one that is assigned to; $1 is the first hole's again
///     $block     statements; $loop, $def and $gen are a body that has `k`
///     Name@      a definition that depends on choices, and gets a number when there are two
///
/// A template imports the modules that it names.
struct Rule {
  Type type;
  /// Stored, and part of findings' ids and titles.
  std::string_view name;
  std::string_view text;
  /// With the scope that it needs.
  Flags flags = 0;
  /// Classes and functions for the top of the file.
  std::string_view definitions;

  [[nodiscard]] bool is(Flags flag) const { return (flags & flag) != 0; }
  [[nodiscard]] bool fits(Scope scope) const { return (flags & (kPlain - 1) & ~scope) == 0; }
};

/// Variables come first, each after those that its first value may mention.
const std::vector<const Rule*>& rules();
/// Null for an unknown name.
const Rule* find_rule(std::string_view name);
/// For a rule that the code relies on.
const Rule& rule_named(std::string_view name);

// The tables in rules/.
std::span<const Rule> variable_rules();
std::span<const Rule> number_rules();
std::span<const Rule> string_rules();
std::span<const Rule> sequence_rules();
std::span<const Rule> mapping_rules();
std::span<const Rule> iterator_rules();
std::span<const Rule> function_rules();
std::span<const Rule> control_rules();
std::span<const Rule> exception_rules();
std::span<const Rule> object_rules();
std::span<const Rule> protocol_rules();
std::span<const Rule> record_rules();
std::span<const Rule> array_rules();
std::span<const Rule> tensor_rules();
std::span<const Rule> module_rules();
std::span<const Rule> gradient_rules();
std::span<const Rule> region_rules();

}  // namespace torchrift::language
