#include "program/language/rule.h"

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>

namespace torchrift::language {

std::string_view name_of(Type type) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"statement", "block",    "int",    "small",  "divisor", "index", "float",  "bool",
       "str",       "key",      "list",   "tuple",  "range",   "slice", "dict",   "view",
       "set",       "frozen",   "deque",  "rows",   "iter",    "fn",    "binary", "obj",
       "error",     "context",  "random", "tensor", "array",   "other", "number", "seq",
       "source",    "iterable", "sets",   "sized",  "any"});
  static_assert(kNames.size() == static_cast<size_t>(Type::Any) + 1);
  return kNames.at(static_cast<size_t>(type));
}

bool accepts(Type hole, Type value) {
  using enum Type;
  switch (hole) {
    case Number:
      return value == Int || value == Float;
    case Seq:
      return value == List || value == Tuple || value == Range;
    case Source:
      return accepts(Seq, value) || value == Iter;
    case Iterable:
      return accepts(Source, value) || value == Deque || value == View;
    case Sets:
      return value == Set || value == Frozen;
    case Sized:
      return accepts(Seq, value) || accepts(Sets, value) || value == Dict || value == Deque ||
             value == Str;
    case Any:
      // A context manager shows what it does only in a `with`.
      return value != Statement && value != Block && value != Context;
    default:
      return hole == value;
  }
}

const std::vector<const Rule*>& rules() {
  static const std::vector<const Rule*> kRules = [] {
    std::vector<const Rule*> all;
    for (const std::span<const Rule> table :
         {variable_rules(), number_rules(), string_rules(), sequence_rules(), mapping_rules(),
          iterator_rules(), function_rules(), control_rules(), exception_rules(), object_rules(),
          protocol_rules(), record_rules(), array_rules(), tensor_rules(), module_rules(),
          gradient_rules(), region_rules()}) {
      for (const Rule& rule : table) all.push_back(&rule);
    }
    return all;
  }();
  return kRules;
}

const Rule* find_rule(std::string_view name) {
  static const auto kByName = [] {
    std::map<std::string_view, const Rule*> by_name;
    for (const Rule* rule : rules()) by_name.emplace(rule->name, rule);
    return by_name;
  }();
  const auto found = kByName.find(name);
  return found == kByName.end() ? nullptr : found->second;
}

const Rule& rule_named(std::string_view name) {
  const Rule* rule = find_rule(name);
  if (rule == nullptr) throw std::logic_error("no rule is named " + std::string(name));
  return *rule;
}

}  // namespace torchrift::language
