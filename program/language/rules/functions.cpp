#include "program/language/rule.h"

namespace torchrift::language {
namespace {

using enum Type;

constexpr Rule kRules[] = {
    {Fn, "simple lambda", "lambda k: `k + 1;k % 2;-k;k`", kPlain},
    {Fn2, "simple lambda of two", "lambda a, b: `a + b;a - b;b`", kPlain},
    {Fn, "lambda", "lambda k: $^int"},
    {Fn, "lambda with a default", "lambda k, `;*, `c=$int: k + c"},
    {Fn, "built-in as a value", "`abs;int;operator.neg;round;math.floor`"},
    {Fn2, "built-in of two as a value", "`max;min;operator.add;operator.sub;math.gcd`"},
    {Fn, "bound method as a value", "`$list.count;$tuple.count;$int.__add__;$obj.get`"},
    {Fn, "functools.partial",
     "functools.partial(`$binary, $int;lambda k, c: k - c, c=$int;functools.partial(lambda a, b, "
     "k: a - b * k, $int), $int`)"},
    {Int, "call of a partial",
     "functools.partial(lambda a, b=0, *rest, c=0, **more: a - 2 * b + 3 * c + len(rest) + len(more), "
     "`1, c=5;1, 2;b=4, c=5;1, d=5`)(`$int;$int, c=$int;$int, d=$int;c=$int, a=$int`)",
     kRaises},
    {Fn, "operator.methodcaller",
     "operator.`methodcaller('bit_length');methodcaller('__sub__', $int);attrgetter('real')`"},
    {Fn, "closure", "adder($int)", 0, R"(
def adder(c):
    return lambda k: k + c)"},
    {Fn, "closure with state", "counter($int)", 0, R"(
def counter(total):
    def step(k):
        nonlocal total
        total += k
        return total
    return step)"},
    {Fn, "callable object", "Scale($int)", 0, R"(
class Scale:
    def __init__(self, c):
        self.c = c
    def __call__(self, k):
        self.c += 1
        return k * self.c)"},
    {Fn, "decorator", "doubled@($fn)", 0, R"(
def doubled@(inner):`
    @functools.wraps(inner);`
    def wrapper(*args, **kwargs):
        return 2 * inner(*args, **kwargs)
    return wrapper)"},
    {Fn, "functools.lru_cache", "cube@", 0, R"(
@functools.`lru_cache;lru_cache(maxsize=2);cache`
def cube@(k):
    return k**3)"},
    {Int, "call", "$fn($int)", kPlain},
    {Int, "call of two", "$binary(`$int, $int;*[$int, $int]`)"},
    {Int, "recursion", "depth($small, $int)", 0, R"(
def depth(left, total):
    return total if left == 0 else depth(left - 1, total * 2) + left)"},
    {Int, "functools.singledispatch", "describe(`$int;$list;$bool;$str`)", 0, R"(
@functools.singledispatch
def describe(value):
    return 0
describe.register(int, lambda value: 1))"},
    {List, "functools.cmp_to_key",
     "sorted($seq, key=functools.cmp_to_key(`lambda a, b: b - a;operator.sub`))"},
    {List, "late binding", "[step() for step in [lambda`; k=k`: k for k in $source]]"},
    {Other, "argument passing",
     "(lambda `a, b=2, *rest, c=3, **options: (a, b, rest, c, options);a, /, b=2, **options: (a, "
     "b, options);*rest, **options: (rest, options);a, *, b=0: (a, b)`)(`$int;$int, "
     "b=$int;*$iterable;$int, **$dict;*$seq, c=$int, **$dict;a=$int;`)",
     kRaises},
    {Other, "function attributes",
     "(lambda a, b=$int, *, c=1: a).__`defaults__;kwdefaults__;name__;code__.co_argcount;doc__`"},
    {Other, "partial attributes",
     "functools.partial(`max;functools.partial(max, 0, key=abs)`, $int, "
     "default=$int).`args;keywords.keys().__len__()`"},
    {Other, "inspect.signature",
     "list(inspect.signature(`lambda a, *b, c=1: a;functools.partial(lambda a, b: a, "
     "1)`).parameters)"},
    {Other, "getters",
     "operator.`itemgetter(0, -1)($seq);itemgetter($key)($dict);attrgetter('a', "
     "'a.real')($obj);methodcaller('get', $key, 0)($dict)`",
     kRaises},
    {Statement, "inner function", R"(
def inner(k):
    $def
    return $^int
$=other = inner($int)`;, inner(k=2)`)"},
    {Statement, "return", "if $bool:\n    return $int", kInFunction},
    {Statement, "mutable default", R"(
def inner(k, `;*, `log=`[];$list`):
    log.append(k)
    return log
$=other = inner($int), inner(2))"},
    {Statement, "default of a changing variable",
     "inner = lambda c=$=int: (c, $1)\n$1 += 1\n$=other = inner()"},
    {Statement, "change of an argument", R"(
def inner(*rest, **options):
    `options['a'] = 0;options.clear();rest[0].append(1)`
    return rest, options
$=other = inner($list, **$dict))"},
    {Statement, "function attribute",
     "inner = lambda c=1: c\ninner.`total = $int;__defaults__ = ($int,);__name__ = $key`\n$=other "
     "= inner(), inner.__name__, getattr(inner, 'total', None)"},
    {Statement, "local decorator", R"(
def twice(inner):
    return lambda k: inner(k) + inner(k + 1)
@twice
def inner(k):
    $def
    return k
$=other = inner($int))"},
    {Statement, "unbound local",
     "if $bool:\n    maybe = $int\n`;del maybe\n`$=other = `maybe;(lambda: maybe)()`", kRaises},
    {Statement, "locals",
     "$=other = (lambda a, b: `sorted(locals());locals()['a'];vars()['b']`)($int, $int)"},
    {Statement, "change of a function's default",
     "if getattr($&fn, '__defaults__', None):\n    $1.__defaults__ = ($int,)", kBetweenCalls},
    {Statement, "change of a closure's cell",
     "for cell in getattr($&fn, '__closure__', None) or ():\n    if type(cell.cell_contents) is "
     "int:\n        cell.cell_contents += 1",
     kBetweenCalls},
};

}  // namespace

std::span<const Rule> function_rules() { return kRules; }

}  // namespace torchrift::language
