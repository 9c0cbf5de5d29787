#include "program/language/rule.h"

namespace torchrift::language {
namespace {

using enum Type;

constexpr Rule kRules[] = {
    {Obj, "object", "Box(`1;2;0`)", kPlain, R"(
class Box:
    def __init__(self, a):
        self.a = a
    def get(self, k):
        return self.a + k)"},
    {Obj, "SimpleNamespace", "types.SimpleNamespace(a=$int, get=abs)"},
    {Obj, "class attribute", "Default()", 0, R"(
class Default:
    a = 1
    get = classmethod(lambda cls, k: cls.a + k))"},
    {Obj, "__slots__", "Slotted@($int)", 0, R"(
class Slotted@:
    __slots__ = `('a',);('a', 'b');('a', '__dict__')`
    get = staticmethod(abs)
    def __init__(self, a):
        self.a = a)"},
    {Obj, "property", "Guarded@()", 0, R"(
class Guarded@:
    kept, get = 1, abs
    a = property(lambda self: self.kept * 2`, lambda self, k: setattr(self, 'kept', k);;, lambda self, k: None, lambda self: setattr(self, 'kept', 0)`))"},
    {Obj, "cached_property", "Lazy()", 0, R"(
class Lazy:
    reads, get = 0, abs
    @functools.cached_property
    def a(self):
        self.reads += 1
        return self.reads)"},
    {Obj, "descriptor", "Described@()", 0, R"(
class Field@:
    def __get__(self, owner, kind=None):
        return 9 if owner is None else vars(owner).get('kept', 1)`
    def __set__(self, owner, k):
        owner.kept = k + 1;;
    def __delete__(self, owner):
        owner.kept = 0`
class Described@:
    a, get = Field@(), abs)"},
    {Obj, "__getattr__", "Fallback@()", 0, R"(
class Fallback@:
    get = abs`;
    a = property(lambda self: self.missing);
    __slots__ = ('a',)`
    def __getattr__(self, name):
        if name in ('a', 'b'):
            return 5
        raise AttributeError(name))"},
    {Obj, "__getattribute__", "Watched()", 0, R"(
class Watched:
    a, get = 1, abs
    def __getattribute__(self, name):
        value = super().__getattribute__(name)
        return value + 1 if name == 'a' else value)"},
    {Obj, "__setattr__", "Doubling@()", 0, R"(
class Doubling@:
    a, get = 1, abs
    def __setattr__(self, name, k):
        `super().__setattr__(name, k * 2);object.__setattr__(self, name, k * 2);self.__dict__[name] = k * 2`)"},
    {Obj, "__delattr__", "Lasting()", 0, R"(
class Lasting:
    a, get = 1, abs
    def __delattr__(self, name):
        setattr(self, name, 0))"},
    {Obj, "diamond inheritance", "Both@()", 0, R"(
class Top@:
    a = 1
    def get(self, k):
        return self.a + k
class Left@(Top@):
    def get(self, k):
        return super().get(k) * 2
class Right@(Top@):
    a = 2
    def get(self, k):
        return `super();super(Right@, self)`.get(k) + 3
class Both@(`Left@, Right@;Right@, Left@`):
    pass)"},
    {Obj, "super", "Child@()", 0, R"(
class Parent@:
    a = `1;property(lambda self: 2)`
    get = `classmethod(lambda cls, k: len(cls.__name__) + k);staticmethod(lambda k: -k);lambda self, k: k`
class Child@(Parent@):
    def get(self, k):
        return super().get(k) + super().a)"},
    {Obj, "__new__", "Made@($int)", 0, R"(
class Made@:
    get = abs
    def __new__(cls, a=0):
        self = `super();object`.__new__(cls)
        self.a = a + 1
        return self)"},
    {Obj, "metaclass", "Shaped()", 0, R"(
class Meta(type):
    def __call__(cls):
        made = super().__call__()
        made.a = 4
        return made
class Shaped(metaclass=Meta):
    get = abs)"},
    {Obj, "copy of an object", "copy.`copy;deepcopy`($obj)"},

    {Int, "attribute", "$obj.a", kPlain},
    {Int, "method call", "`$obj.get($int);getattr($obj, 'get')($int)`"},
    {Int, "getattr", "getattr($obj, $key`, $int;`)", kRaises},
    {Int, "object.__getattribute__", "object.__getattribute__($obj, $key)", kRaises},
    {Bool, "hasattr", "hasattr($obj, `$key;'__dict__';'__len__'`)"},
    {Bool, "hasattr of a built-in",
     "hasattr(`$sized;$int;$iter;$fn;$view;None`, "
     "`'append';'__len__';'__iter__';'__next__';'keys';'__name__';'real'`)"},
    {Bool, "identity of objects", "$obj `is;==;!=` $obj"},
    {Bool, "object in a container", "$&obj in `[$obj];{$obj: 0};($1,)`", kRaises},
    {Bool, "comparison of types", "type($obj) `is;==` `type($obj);$obj.__class__;int`"},
    {Bool, "comparison of methods", "$&obj.get == `$1;$obj`.get"},
    {Other, "vars", "sorted(`vars($obj);$obj.__dict__`)", kRaises},
    {Other, "attribute of a class", "isinstance(getattr(type($obj), $key, None), int)"},
    {Other, "__mro__",
     "[kind.__name__ for kind in type(`$obj;$dict;$bool`).`__mro__;__bases__;mro()`]"},
    {Other, "ordering objects",
     "`sorted;max;min`([$obj, $obj], key=`lambda item: item.a;operator.attrgetter('a')`)"},
    {Statement, "attribute assignment", "$&obj.`a =;a +=;b =` $int", kRaises},
    {Statement, "setattr", "`setattr;object.__setattr__`($&obj, $key, $int)", kRaises},
    {Statement, "del of an attribute", "`del $&obj.a;delattr($&obj, $key)`", kRaises},
    {Statement, "write through __dict__",
     "`$&obj.__dict__;vars($&obj)``[$key] = $int;.update($dict);.pop($key, 0);.setdefault($key, "
     "$int)`",
     kRaises},
    {Statement, "__dict__ of a changing object",
     "view = $&obj.__dict__\n$1.`a;b` = $int\n$=other = view.get(`?'a';'b'`)", kRaises},
    {Statement, "method on an instance", "$&obj.get = $fn", kRaises},
    {Statement, "change of a class",
     "type($&obj).`a = $int;b = $int;get = lambda self, k: k - 7;a = property(lambda self: 8)`",
     kRaises | kAltersClasses},
    {Statement, "change of a base class",
     "type($&obj).__mro__[-2].`a = $int;get = lambda self, k: k - 7`", kRaises | kAltersClasses},
    {Statement, "weakref", "$=other = weakref.ref($&obj)() is $1", kRaises},
    {Statement, "local class",
     "class Local:\n    a = `1;[2]`\n    def get(self):\n        return $int\n$=other = "
     "Local().get(), Local.a"},

    {List, "list subclass", "Stack@($seq)", 0, R"(
class Stack@(list):
    `pass;def append(self, k):
        super().append(k + 1);def __getitem__(self, at):
        return super().__getitem__(at) * 2;def __iter__(self):
        return iter([7]);def __len__(self):
        return 1;def __contains__(self, k):
        return True;def __eq__(self, other):
        return True;def __setitem__(self, at, k):
        pass`)"},
    {Tuple, "tuple subclass", "Row@($seq)", 0, R"(
class Row@(tuple):
    `pass;def __getitem__(self, at):
        return super().__getitem__(at) * 2;def __iter__(self):
        return iter([7]);def __add__(self, other):
        return (7,);def __new__(cls, items):
        return super().__new__(cls, [*items, 7])`)"},
    {Dict, "dict subclass", "Table@($dict)", 0, R"(
class Table@(`dict;collections.OrderedDict`):
    `pass;def __missing__(self, key):
        return 7;def __setitem__(self, key, k):
        super().__setitem__(key, k + 1);def __getitem__(self, key):
        return 7;def __contains__(self, key):
        return True;def get(self, key, k=0):
        return 7`)"},
    {Set, "set subclass", "Bag@($seq)", 0, R"(
class Bag@(set):
    `pass;def add(self, k):
        super().add(k + 1);def __contains__(self, k):
        return True;def __or__(self, other):
        return {7}`)"},
    {Other, "subclass of a number or a string",
     "Own@(`$int;$float;$str`)`.twice(); * 2;.__class__.__name__; == 1`", 0, R"(
class Own@(`?int;float;str`):
    def twice(self):
        return self + self)"},
};

}  // namespace

std::span<const Rule> object_rules() { return kRules; }

}  // namespace torchrift::language
