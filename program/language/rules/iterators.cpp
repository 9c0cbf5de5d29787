#include "program/language/rule.h"

namespace torchrift::language {
namespace {

using enum Type;

constexpr Rule kRules[] = {
    {Iter, "iterator literal", "iter(`[1, 2];(3, 0, 2, 1);[];range(4)`)", kPlain},
    {Iter, "iter", "iter($source)"},
    {Iter, "reversed", "reversed($seq)"},
    {Iter, "map", "map(`$fn, $source;$binary, $source, $source`)"},
    {Iter, "filter", "`filter;itertools.filterfalse`(`None;$fn`, $source)"},
    {Iter, "generator expression", "($^int for k in $source`; if $^bool`)"},
    {Iter, "iter with a sentinel", "iter(`iter($seq).__next__;[0, 2, 1].pop`, `0;2`)"},
    {Iter, "itertools.chain",
     "itertools.chain`($source, $source);.from_iterable([$source, $source]);()`"},
    {Iter, "itertools.islice",
     "itertools.islice($source, `$small;$small, None;$small, 3, 2;None`)"},
    {Iter, "itertools.accumulate",
     "itertools.accumulate($source`;, $binary;, func=$binary``;, initial=$int`)"},
    {Iter, "takewhile and dropwhile", "itertools.`takewhile;dropwhile`($fn, $source)"},
    {Iter, "itertools.compress", "itertools.compress($source, $source)"},
    {Iter, "itertools.repeat", "itertools.repeat($int, `$small;-1;times=$small`)"},
    {Iter, "itertools.count",
     "itertools.islice(itertools.count(`;$int;$int, $int;step=$int`), $small)"},
    {Iter, "itertools.cycle", "itertools.islice(itertools.cycle($source), 5)"},
    {Iter, "itertools.starmap", "itertools.starmap($binary, zip($source, $source))"},
    {Iter, "itertools.tee", "itertools.tee($seq`;, 3`)[`0;1`]"},
    {Iter, "heapq.merge", "heapq.merge(sorted($seq), sorted($seq))"},
    {Iter, "generator", "pairs@($source)", 0, R"(
def pairs@(items):
    `for k in items:
        yield k * 2;yield from items
    yield 0;for k in items:
        if k == 2:
            return
        yield k`)"},
    {Iter, "iterator class", "`iter(Countdown($small));Countdown($small)`", 0, R"(
class Countdown:
    def __init__(self, left):
        self.left = left
    def __iter__(self):
        return self
    def __next__(self):
        if self.left == 0:
            raise StopIteration
        self.left -= 1
        return self.left)"},

    {Int, "next", "next($iter`, $int;`)", kRaises},
    {Int, "__next__", "$iter.__next__()", kRaises},
    {Int, "sum", "sum($iterable`;, $int;, start=$int`)"},
    {Int, "min and max", "`max;min`($iterable, default=$int`;, key=$fn;, key=abs;, key=None`)"},
    {Int, "min and max without a default", "`max;min`($iterable)", kRaises},
    {Int, "functools.reduce", "functools.reduce($binary, $source`, $int;`)", kRaises},
    {Int, "length_hint", "operator.length_hint($seq)"},
    {Bool, "any and all", "`any;all`(`$iterable;$^bool for k in $source`)"},
    {Bool, "in an iterator", "$int `in;not in` $iter"},
    {Bool, "identity of iterators", "iter($&iter) is `$1;$iter`"},
    {Other, "zip", "list(zip(`$source, $source;$&iter, $1;*$rows;$source;`))"},
    {Other, "strict zip", "list(zip($source, $source, strict=`True;False`))", kRaises | kSince310},
    {Other, "enumerate", "`list;dict`(enumerate($source`;, $int;, start=$int`))"},
    {Other, "lazy pairs",
     "next(`zip($iter, $source);enumerate($iter);itertools.zip_longest($iter, $source)`, None)"},
    {Other, "unfinished pairs", "`zip($seq, $seq);enumerate($seq);reversed($tuple)`"},
    {Other, "itertools.zip_longest",
     "list(itertools.zip_longest($source, $source`;, fillvalue=$int`))"},
    {Other, "itertools.product",
     "list(itertools.product($source`, 'ab';, repeat=2;, repeat=0`))[:5]"},
    {Other, "itertools combinatorics",
     "list(itertools.`combinations;permutations;combinations_with_replacement`($tuple[:3], "
     "`2;r=2;$small`))"},
    {Other, "itertools.groupby",
     "[(a, `list(b);next(b);0`) for a, b in itertools.groupby($source`;, abs;, key=lambda k: k % "
     "2`)]"},
    {Other, "itertools.pairwise", "list(itertools.pairwise($source))", kSince310},
    {Other, "itertools.batched", "list(itertools.batched($source, `2;1;3`))", kSince312},
    {Other, "bad iterator call",
     "`next($list);iter($int);reversed($set);reversed($iter);len($iter);$iter[0];itertools.islice($"
     "source, -1)`",
     kRaises},
    {Statement, "iterator of a changing list",
     "items = `iter;reversed;enumerate;zip`($&list)\nnext(items, "
     "None)\n$1.`append($int);clear();reverse();insert(0, $int)`\n$=other = list(items)"},
    {Statement, "lazy view of a changing list",
     "items = `map(abs, $&list);filter(None, "
     "$&list);itertools.chain($&list);itertools.islice($&list, 3);itertools.accumulate($&list);(k "
     "for k in $&list)`\n$1.insert(0, $int)\n$=other = list(items)"},
    {Statement, "both ends of a tee",
     "first, rest = itertools.tee($source)\nnext(first, None)\n$=other = list(first), list(rest)"},
    {Statement, "copy of an iterator",
     "items = iter($seq)\nfirst = copy.copy(items)\n$=other = list(items), list(first)"},
    {Statement, "endless iterator",
     "items = itertools.`count($int);cycle((1, 2, 3));repeat($int)`\nnext(items)\n$=other = "
     "`next(items);list(zip($seq, items));[next(items) for _ in range(2)]`"},

    {Statement, "generator body", R"(
def gen(k):
    yield k
    $gen
$=other = `list(gen($int));[k for k in gen($int)];[*gen($int)]`)"},
    {Statement, "yield", "yield $int", kInGenerator},
    {Statement, "yield from", "yield from $source", kInGenerator},
    {Statement, "generator.close", R"(
def gen(k):
    try:
        yield k
        yield 0
    `finally;except GeneratorExit`:
        $def
items = gen($int)
`next(items);pass;list(items)`
items.close()
$=other = next(items, None))"},
    {Statement, "generator.send", R"(
def gen(k):
    while k is not None:
        k = yield $^int
items = gen($int)
$=other = `next(items), items.send(2), items.send(0);items.send(None), items.send(3);items.send(1);next(items), items.send(None)`)",
     kRaises},
    {Statement, "generator.throw", R"(
def gen():
    try:
        yield 1
    except `KeyError;Exception;ValueError`:
        `yield 2;return;raise;raise TypeError`
items = gen()
`next(items);pass;list(items)`
$=other = items.throw(`KeyError;KeyError(1);StopIteration;ValueError()`))",
     kRaises},
    {Statement, "value of a generator", R"(
def gen(k):
    `return $^int
    yield;yield k
    return $^int;yield k`
def outer():
    yield (yield from gen($int))
$=other = list(outer()))"},
    {Statement, "StopIteration.value", R"(
def gen(k):
    return`; k; k, k`
    yield
try:
    next(gen($int))
except StopIteration as error:
    $=other = error.`value;args`)"},
    {Statement, "delegation", R"(
def gen():
    try:
        yield (yield 1)
    except KeyError:
        yield 2
def outer():
    yield from `gen();$seq`
    yield 3
items = outer()
$=other = next(items), items.`send(5);throw(KeyError);close();send(None)`)",
     kRaises},
};

}  // namespace

std::span<const Rule> iterator_rules() { return kRules; }

}  // namespace torchrift::language
