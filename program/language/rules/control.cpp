#include "program/language/rule.h"

namespace torchrift::language {
namespace {

using enum Type;

constexpr Rule kRules[] = {
    {Block, "block", "", kPlain},
    {Statement, "keep", "$=other = $any", kPlain},
    {Statement, "assignment",
     "`$=int = $int;$=float = $float;$=bool = $bool;$=str = $str;$=key = $key;$=list = "
     "$list;$=tuple = $tuple;$=range = $range;$=slice = $slice;$=dict = $dict;$=set = "
     "$set;$=frozen = $frozen;$=deque = $deque;$=rows = $rows;$=iter = $iter;$=fn = $fn;$=obj = "
     "$obj;$=array = $array;$=tensor = $tensor`",
     kPlain},
    {Statement, "graph break", "torch._dynamo.graph_break()", kBreaksGraph},
    {Statement, "branch on a tensor", "if ($&tensor == $1).all():\n    $block", kBreaksGraph},
    {Int, "graph break in an expression", "torch._dynamo.graph_break() or $int", kBreaksGraph},
    {Int, "call that is not compiled", "torch._dynamo.disable(lambda k: $^int)($int)",
     kBreaksGraph},
    {Statement, "chained assignment",
     "`$=int = $=int = $int;$=list = $=list = $list;$=other = $&dict[$key] = $int`"},
    {Statement, "swap",
     "`$=int, $=int;$=list, $=list;$=dict, $=dict;$=iter, $=iter;$=obj, $=obj` = $2, $1"},
    {Statement, "unpacking", "$=int, $=int = `$iterable;$int, $int`", kRaises},
    {Statement, "starred unpacking",
     "`$=int, *$=list;*$=list, $=int;$=int, *$=list, $=int` = $iterable", kRaises},
    {Statement, "nested unpacking", "(first, *rest), `*_;_` = $rows\n$=other = first, rest",
     kRaises},
    {Statement, "walrus", "if (w := $int) > 1:\n    $=int = w"},
    {Statement, "walrus in a comprehension",
     "w = 0\n$=other = `[w := w + k for k in $seq];any((w := k) > 1 for k in $seq)`, w"},
    {Statement, "comprehension's own variable",
     "w = $int\n$=other = `[w for w in $source];{w: 0 for w in $source}`, w"},
    {Statement, "if", "if `$bool;$any`:\n    $block"},
    {Statement, "if and else", "if $bool:\n    $block\nelse:\n    $=other = $int"},
    {Statement, "for",
     "for k in `range(2);itertools.islice($source, 3);$tuple[:3];$list[:3]`:\n    $loop"},
    {Statement, "for and else", "for k in range($small):\n    $loop\nelse:\n    $block"},
    {Statement, "while",
     "turns = 0\nwhile (k := (turns := turns + 1)) < 3:\n    $loop`;\nelse:\n    $=other = turns`"},
    {Statement, "break and continue", "if $bool:\n    `break;continue`", kInLoop},
    {Statement, "search loop",
     "for k in $iterable:\n    if k `>;==` $&int:\n        break\nelse:\n    k = -1\n$=other = k"},
    {Statement, "nested loops",
     "for a in $source:\n    for b in `range(2);$&iter`:\n        if a == b:\n            "
     "`break;continue`\n        $=int += a - b"},
    {Statement, "loop over a changing list",
     "for k in $&list:\n    `$1.remove(k);$1.pop();$1[-1] += 1;$1[len($1):] = [k][:5 - "
     "min(len($1), 5)]`\n    $=int += k"},
    {Statement, "loop over a dict", "for a, b in $&dict.items():\n    $1[a] = b + $&int"},
    {Statement, "emptying loop", "while `$&list;$&deque`:\n    $=int += $1.pop()"},
    {Statement, "match on a number", R"(
match `$int;$bool;$float`:
    case `1;True;0 | 2;int(w) if w > 1;float();bool()`:
        $block
    case _:
        $=other = 0)",
     kSince310},
    {Statement, "match on a sequence", R"(
match `$seq;$deque;$str;$iter;$rows`:
    case `[first, *rest];[*rest, first];[first, rest];[1 as first, *_, rest];[[first, *_], *rest]`:
        $=other = first, rest)",
     kSince310},
    {Statement, "match on a mapping", R"(
match `$dict;$list`:
    case {`'a': first;'b': int(first);'a': 1 as first;'z': first`, **rest}:
        $=other = first, rest)",
     kSince310},
    {Statement, "match on a class", R"(
match `$obj;$list;$int`:
    case `object(a=first);list(first);object(a=1 as first);object(missing=first)`:
        $=other = first)",
     kSince310},
};

}  // namespace

std::span<const Rule> control_rules() { return kRules; }

}  // namespace torchrift::language
