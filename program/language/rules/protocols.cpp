#include "program/language/rule.h"

namespace torchrift::language {
namespace {

using enum Type;

constexpr Rule kRules[] = {
    {Other, "reflected operator", "`$int;$list;$float;Side@();$tuple;$set` `+;-;*;|;%` Side@()",
     kRaises, R"(
class Side@:
    __radd__ = __rsub__ = __rmul__ = __ror__ = __rmod__ = lambda self, other: `'right';NotImplemented`)"},
    {Other, "operator that declines", "Shy@() `+;-;@;<;==;&` `Keen@();Shy@();$int`", kRaises, R"(
class Shy@:
    def __`?add;sub;matmul;lt;eq;and`__(self, other):
        return NotImplemented
class Keen@:
    def __`?radd;rsub;rmatmul;gt;eq;rand`__(self, other):
        return 'right')"},
    {Other, "reflected operator of a subclass", "Base@() `+;*;<;==` Derived@()", 0, R"(
class Base@:
    def __`?add;mul;lt;eq`__(self, other):
        return 'left'
class Derived@(Base@):
    def __`?radd;rmul;gt;eq`__(self, other):
        return 'right')"},
    {Statement, "in-place operator of an object",
     "first = rest = Total@()\nfirst `+=;-=;|=;*=` $int\n$=other = first, first is rest", kRaises,
     R"(
class Total@:
    def __`?add;sub;or;mul`__(self, k):
        return k`;
    __iadd__ = __isub__ = __ior__ = __imul__ = lambda self, k: self;
    __iadd__ = __isub__ = __ior__ = __imul__ = lambda self, k: NotImplemented;
    __iadd__ = __isub__ = __ior__ = __imul__ = lambda self, k: None`)"},
    {Other, "unary operator of an object",
     "`-Unary@();~Unary@();abs(Unary@());round(Unary@());math.floor(Unary@());int(Unary@());divmod("
     "Unary@(), 2);pow(Unary@(), 2);len(Unary@())`",
     0, R"(
class Unary@:
    def __`?neg;invert;abs;round;floor;int;divmod;pow;len`__(self, *rest):
        return 2 + len(rest))"},
    {Other, "__index__",
     "`$list[Position()];$tuple[:Position()];range(Position());$list * "
     "Position();int(Position());float(Position());hex(Position());$str[Position()]`",
     kRaises, R"(
class Position:
    def __index__(self):
        return 1)"},
    {Other, "truth of an object",
     "`bool(Truth@());not Truth@();1 if Truth@() else 2;any([Truth@()]);len(list(filter(None, "
     "[Truth@()])));(Truth@() or 2) == 2`",
     kRaises, R"(
class Truth@:
    `__bool__ = lambda self: False;__len__ = lambda self: 0;__bool__, __len__ = lambda self: True, lambda self: 0;__bool__ = lambda self: 1;__len__ = lambda self: -1;pass`)"},
    {Other, "__eq__ and __hash__",
     "`Parity@($int) == Parity@($int);Parity@($int) != Parity@($int);len({Parity@($int), "
     "Parity@($int)});{Parity@($int): 1}.get(Parity@($int));Parity@($int) in "
     "[Parity@($int)];[Parity@($int)].count(Parity@($int));[Parity@($int)] == "
     "[Parity@($int)];(Parity@(1),).index(Parity@($int))`",
     kRaises, R"(
class Parity@:
    def __init__(self, a):
        self.a = a % 2
    def __eq__(self, other):
        return self.a == other.a`
    def __hash__(self):
        return self.a;`)"},
    {Statement, "value unequal to itself",
     "first = `float('nan');Never()`\n$=other = `first in [first];[first] == "
     "[first];[first].count(first);first == first;(first,) != (first,);{'a': first} == {'a': "
     "first}`",
     0, R"(
class Never:
    __eq__ = lambda self, other: False)"},
    {Other, "ordering by __lt__",
     "`Rank@($int) > Rank@($int);Rank@($int) <= Rank@($int);max(Rank@($int), "
     "Rank@($int)).a;[item.a for item in sorted(map(Rank@, $seq))];[Rank@($int)] < [Rank@($int)]`",
     kRaises, R"(
`;@functools.total_ordering
`class Rank@:
    def __init__(self, a):
        self.a = a
    def __lt__(self, other):
        return self.a % 3 < other.a % 3)"},
    {Other, "sequence protocol",
     "`list(Items@());$int in "
     "Items@();list(reversed(Items@()));[*Items@()];sum(Items@());Items@()[$small];list(zip(Items@("
     "), $seq));sorted(Items@())`",
     kRaises, R"(
class Items@`;(collections.abc.Sequence)`:
    def __len__(self):
        return 2
    def __getitem__(self, at):
        return (3, 1, 2)[at])"},
    {Other, "iterable object",
     "`list(Stream@());$int in Stream@();max(Stream@());set(Stream@());tuple(map(abs, "
     "Stream@()));list(reversed(Stream@()))`",
     kRaises, R"(
class Stream@:
    `def __iter__(self):
        yield from (1, 2);__iter__ = lambda self: iter([1, 2]);__iter__ = lambda self: [1];__iter__, __reversed__ = None, lambda self: iter([5])`)"},
    {Other, "__contains__", "$int `in;not in` Holder@()", 0, R"(
class Holder@:
    def __contains__(self, k):
        return `k;[k];None`)"},
    {Other, "subscript of an object", "Echo()[`$int;$int:;$int, $key;..., ::$int;$list`]", 0, R"(
class Echo:
    def __getitem__(self, at):
        return at)"},
    {Other, "mapping protocol",
     "`dict(Lookup@());{**Lookup@()};(lambda **options: "
     "options)(**Lookup@());Lookup@().get($key);list(Lookup@().items());$key in "
     "Lookup@();Lookup@() == $dict`",
     kRaises, R"(
class Lookup@(collections.abc.Mapping):
    __iter__, __len__ = lambda self: iter('a'), lambda self: 1
    __getitem__ = lambda self, key: {'a': 1}[key])"},
    {Str, "formatting an object",
     "`str(Shown@());repr(Shown@());f'{Shown@()}';f'{Shown@()!r}';'%s' % "
     "Shown@();str([Shown@()]);'{}'.format(Shown@());format(Shown@())`",
     0, R"(
class Shown@:
    __repr__ = lambda self: 'repr'`;
    __str__ = lambda self: 'str';
    __format__ = lambda self, spec: 'format'`)"},
    {Statement, "special method on an instance",
     "first = Plain()\nfirst.__`len;bool;call;neg`__ = lambda: 0\n$=other = "
     "`?len(first);bool(first);first();-first`",
     kRaises, R"(
class Plain:
    pass)"},
    {Other, "__instancecheck__",
     "`isinstance($int, Anything);issubclass(int, Anything);Anything[$int];len(Anything)`", 0, R"(
class Lenient(type):
    __instancecheck__ = __subclasscheck__ = __getitem__ = __len__ = lambda cls, *rest: 1
class Anything(metaclass=Lenient):
    pass)"},
    {Other, "abstract class", "Abstract().__class__.__name__", kRaises, R"(
class Abstract(abc.ABC):
    get = abc.abstractmethod(lambda self: 1))"},
    {Other, "bad construction", "Strict@(`;$int;b=$int`).__class__.__name__", kRaises, R"(
class Strict@:
    `pass;__init__ = lambda self, a: None;__init__ = lambda self, a=0: a;__new__ = lambda cls, a=0: a`)"},
    {Other, "__copy__", "copy.`copy;deepcopy`(`Copied();[Copied()]`)", 0, R"(
class Copied:
    __copy__ = lambda self: 1
    __deepcopy__ = lambda self, memo: 2)"},
};

}  // namespace

std::span<const Rule> protocol_rules() { return kRules; }

}  // namespace torchrift::language
