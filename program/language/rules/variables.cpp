#include "program/language/rule.h"

namespace torchrift::language {
namespace {

using enum Type;

constexpr Flags kName = kPlain | kVariable;

constexpr Rule kRules[] = {
    {Tensor, "x", "x", kName},
    {Int, "n", "n", kName},
    {Int, "m", "m", kName},
    {Float, "r", "r", kName},
    {Bool, "flag", "flag", kName},
    {Str, "s", "s", kName},
    {Key, "name", "name", kName},
    {List, "xs", "xs", kName},
    {List, "ys", "ys", kName},
    {Tuple, "t", "t", kName},
    {Range, "span", "span", kName},
    {Slice, "part", "part", kName},
    {Dict, "d", "d", kName},
    {Dict, "d2", "d2", kName},
    {Set, "seen", "seen", kName},
    {Set, "more", "more", kName},
    {Frozen, "fixed", "fixed", kName},
    {Deque, "q", "q", kName},
    {Rows, "rows", "rows", kName},
    {Iter, "it", "it", kName},
    {Iter, "it2", "it2", kName},
    {Fn, "g", "g", kName},
    {Obj, "obj", "obj", kName},
    {Obj, "obj2", "obj2", kName},
    {Random, "rng", "rng", kName},
    {Array, "arr", "arr", kName},
    {Array, "arr2", "arr2", kName},
    {Other, "v", "v", kName},
    {Other, "v2", "v2", kName},
    {Other, "v3", "v3", kName},
    {Other, "v4", "v4", kName},
    {Other, "v5", "v5", kName},
    {Other, "v6", "v6", kName},
    {Other, "v7", "v7", kName},
    {Other, "v8", "v8", kName},
    {Other, "v9", "v9", kName},
};

}  // namespace

std::span<const Rule> variable_rules() { return kRules; }

}  // namespace torchrift::language
