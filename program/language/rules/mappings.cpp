#include "program/language/rule.h"

namespace torchrift::language {
namespace {

using enum Type;

constexpr Rule kRules[] = {
    {Dict, "dict literal", "`{'a': 1};{'b': 2, 'a': 1};{};{'a': 0, 'c': 3, 'b': 3}`", kPlain},
    {Dict, "dict display", "{$key: $int`;, $key: $int`}", kPlain},
    {View, "dict.values", "$dict.values()", kPlain},
    {Set, "set literal", "`{1, 2};{1};set();{0, 2, 3}`", kPlain},
    {Frozen, "frozenset literal", "frozenset(`{1, 2};{3};`)", kPlain},

    {Dict, "dict",
     "dict(`$dict;$dict, a=$int;$dict.items();zip('abc', $source);b=$int, **$dict;[($key, $int)]`)",
     kRaises},
    {Dict, "dict unpacking", "{`**$dict, **$dict;$key: $int, **$dict;**$dict, $key: $int`}"},
    {Dict, "dict comprehension",
     "{`$^key: $^int for k in $source;a: b + 1 for a, b in $dict.items()`}"},
    {Dict, "dict.fromkeys",
     "`dict;collections.OrderedDict;collections.defaultdict`.fromkeys(`'ab';$dict;[$key, $key]`, "
     "$int)"},
    {Dict, "dict union", "$dict | $dict"},
    {Dict, "dict copy", "`$dict.copy();copy.copy($dict);copy.deepcopy($dict)`"},
    {Dict, "OrderedDict", "collections.OrderedDict(`a=1, b=2;$dict`)"},
    {Dict, "defaultdict", "collections.defaultdict(`int;lambda: 5;None``;, a=1;, $dict`)"},
    {Dict, "Counter", "collections.Counter(`'aba';$dict;a=2, b=-1`)"},
    {Int, "dict subscript", "$dict[$key]", kRaises},
    {Int, "dict.get", "$dict.get($key, $int)"},
    {Int, "dict.pop", "$&dict.pop($key`, $int;`)", kRaises},
    {Int, "dict.setdefault", "$&dict.setdefault($key, $int)"},
    {Bool, "in a dict", "$key `in;not in` $dict`;.keys()`"},
    {Bool, "in dict.items", "($key, $int) in $dict.items()"},
    {Bool, "dict comparison", "$dict `==;!=;is` $dict"},
    {Bool, "comparison of dict views", "$dict.`keys;items`() `==;<=;>;!=` $dict.`?keys;items`()"},
    {Other, "order of a dict", "`list;tuple;sorted`(`$dict;$dict.keys();$dict.items()`)"},
    {Other, "reversed dict", "list(reversed($dict`;.keys();.values();.items()`))"},
    {Other, "first key", "next(iter($dict`;.items()`), None)"},
    {Other, "greatest key", "`max;min`($&dict, key=$1.get, default=None)"},
    {Other, "set operator on dict views",
     "$dict.`keys;items`() `&;|;-;^` `$dict.keys();{$key};$dict.items()`"},
    {Other, "isdisjoint of dict views", "$dict.keys().isdisjoint(`$dict;$str`)"},
    {Other, "dict.popitem", "$&dict.popitem()", kRaises},
    {Other, "equal keys", "{$int: 'a', `$float;$bool;$int`: 'b'}"},
    {Other, "keys of other types",
     "{`$tuple;$frozen;$range;None;$int`: $int}.get(`?$tuple;$frozen;$range;None;$float`)"},
    {Other, "unhashable key",
     "`{$list: 1};{$set};$dict.get($list);$list in $set;$dict in $dict;hash($list) == 0`", kRaises},
    {Other, "bad dict call",
     "`dict([$tuple]);dict($int);$dict.get();$dict.pop($key, default=1);$dict.get($key, "
     "default=1);$dict + $dict`",
     kRaises},
    {Other, "Counter methods",
     "collections.Counter(`$str;$source`).`most_common();most_common(1);items().__len__()`"},
    {Other, "Counter arithmetic",
     "collections.Counter($dict) `+;-;&;|` collections.Counter($dict)"},
    {Other, "ChainMap", "`dict;list;len`(collections.ChainMap($dict, $dict))"},
    {Other, "MappingProxyType", "types.MappingProxyType($dict)`.get($key);.copy();.__len__()`"},
    {Statement, "dict assignment", "$&dict[$key] = $int"},
    {Statement, "in-place dict item", "$&dict[$key] `+=;-=` $int", kRaises},
    {Statement, "del of a key", "del $&dict[$key]", kRaises},
    {Statement, "dict.update",
     "$&dict.update(`$dict;a=$int;$dict, b=$int;[($key, $int)];**$dict;zip('ab', $source)`)"},
    {Statement, "in-place dict union", "$=dict |= `$dict;[($key, $int)]`"},
    {Statement, "dict.clear", "$&dict.clear()"},
    {Statement, "reinsertion of a key", "$&dict[`'a';'b'`] = $1.pop(`?'a';'b'`, 0)"},
    {Statement, "unbound dict method",
     "dict.`__setitem__($&dict, $key, $int);update($&dict, $dict);__init__($&dict, "
     "c=$int);pop($&dict, $key, 0)`",
     kBypassesOrder},
    {Statement, "view of a changing dict",
     "view = $&dict.`keys;values;items`()\n`$1[$key] = $int;$1.pop($key, 0);$1.clear()`\n$=other = "
     "`list;len`(view)"},
    {Statement, "proxy of a changing dict",
     "view = `types.MappingProxyType;collections.ChainMap`($&dict)\n$1[$key] = $int\n$=other = "
     "dict(view)"},
    {Statement, "OrderedDict order",
     "ordered = collections.OrderedDict($dict, c=0)\nordered.`move_to_end($key);move_to_end('c', "
     "last=False);popitem(last=False);popitem(False)`\n$=other = ordered",
     kRaises},
    {Statement, "move_to_end",
     "if isinstance($&dict, collections.OrderedDict):\n    $1.move_to_end($key`;, False`)",
     kRaises},
    {Statement, "grouping in a defaultdict",
     "groups = collections.defaultdict(`list;set`)\nfor k in $source:\n    groups[k % "
     "2].`?append;add`(k)\n$=other = groups"},
    {Statement, "lists in a dict",
     "groups = `{'a': $list};dict.fromkeys('ab', $list);{'a': "
     "$list}.copy()`\ngroups`['a'];.setdefault('b', [])`.append($int)\n$=other = groups"},

    {Set, "set display", "{$int, `$int;*$iterable`}"},
    {Set, "set", "set(`$iterable;$sets`)"},
    {Frozen, "frozenset", "frozenset(`$iterable;$sets`)"},
    {Set, "set comprehension", "{$^int for k in $source}"},
    {Set, "set operator", "$set `|;&;-;^` $sets"},
    {Frozen, "frozenset operator", "$frozen `|;&;-;^` $sets"},
    {Set, "set method",
     "$set.`union;intersection;difference;symmetric_difference`(`$sets;$seq;iter($seq)`)"},
    {Set, "set method of several", "$set.`union;intersection;difference`(`;$sets, $seq`)"},
    {Frozen, "frozenset method",
     "$frozen.`union;intersection;difference;symmetric_difference`(`$sets;$seq`)"},
    {Set, "set copy", "`$set.copy();copy.copy($set);copy.deepcopy($set)`"},
    {Int, "reduction of a set", "`sum($sets);max($sets, default=0);min($sets, default=0)`"},
    {Bool, "in a set", "`$int;$float;$bool` `in;not in` $sets"},
    {Bool, "set comparison", "$sets `==;!=;<;<=;>;>=` $sets"},
    {Bool, "set predicate", "$sets.`issubset;issuperset;isdisjoint`(`$sets;$seq;$view`)"},
    {Bool, "identity of sets", "$set is $set"},
    {Bool, "set in a set", "$set in {$frozen}"},
    {Statement, "set.add", "$&set.add($int)"},
    {Statement, "set.discard", "$&set.discard($int)"},
    {Statement, "set.remove", "$&set.remove($int)", kRaises},
    {Statement, "set.clear", "$&set.clear()"},
    {Statement, "set update",
     "$&set.`update;intersection_update;difference_update;symmetric_difference_update`(`$sets;$seq;"
     "$1`)"},
    {Statement, "in-place set operator", "$=set `|=;&=;-=;^=` $sets"},
    {Statement, "in-place frozenset operator", "$=frozen `|=;&=;-=;^=` $sets"},
};

}  // namespace

std::span<const Rule> mapping_rules() { return kRules; }

}  // namespace torchrift::language
