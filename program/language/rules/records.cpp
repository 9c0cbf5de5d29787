#include "program/language/rule.h"

namespace torchrift::language {
namespace {

using enum Type;

constexpr std::string_view kPair = "Pair = collections.namedtuple('Pair', 'a b')";
constexpr std::string_view kMode = "Mode@ = enum.`Enum;IntEnum`('Mode', {'a': 1, 'b': 0, 'c': 1})";
constexpr std::string_view kEntry = R"(
@dataclasses.dataclass(order=True)
class Entry:
    a: int
    log: list)";

constexpr Rule kRules[] = {
    {Tuple, "named tuple", "Point@(`$int, $int;$int;b=$int, a=$int;*[$int, $int]`)", 0, R"(
`Point@ = collections.namedtuple('Point', 'a b', defaults=[5]);class Point@(typing.NamedTuple):
    a: int
    b: int = 5`)"},
    {Other, "named tuple methods",
     "Pair($int, "
     "`$int;$list`).`_replace(a=$int);_asdict();_fields;b;_make($seq);_replace(c=1);_field_"
     "defaults;count(1)`",
     kRaises, kPair},
    {Other, "bad named tuple", "Pair(`$int;$int, $int, $int;$int, a=$int;**$dict`)", kRaises,
     kPair},
    {Statement, "write to a named tuple", "Pair($int, $int).`a;c` = 1", kRaises, kPair},
    {Obj, "dataclass", "Record@(`$int;a=$int;`)", 0, R"(
@dataclasses.dataclass`;(frozen=True);(order=True);(eq=False)`
class Record@:
    a: int = 1
    get = abs`;
    log: list = dataclasses.field(default_factory=list);
    def __post_init__(self):
        object.__setattr__(self, 'a', self.a + 1)`)"},
    {Other, "dataclass functions",
     "dataclasses.`asdict;astuple;replace;is_dataclass`(Entry($int, $list))", 0, kEntry},
    {Other, "dataclasses.replace",
     "dataclasses.replace(Entry($int, $list), `a=$int;log=$list;**$dict`)", kRaises, kEntry},
    {Other, "dataclasses.fields", "[field.name for field in dataclasses.fields(Entry`;(1, [])`)]",
     0, kEntry},
    {Bool, "comparison of dataclasses", "Entry($int, $list) `==;!=;<;>=` Entry($int, $list)", 0,
     kEntry},
    {Str, "repr of a record", "`repr;str`(Entry($int, $list))", 0, kEntry},
    {Statement, "match on a record",
     "match Entry($int, $list):\n    case Entry(`1, first;first, [];first, log=_;_, _, first`):\n  "
     "      $=other = first",
     kSince310 | kRaises, kEntry},
    {Other, "enum lookup",
     "Mode@`($small);[$key];.a;(1)``;.name;.value; is Mode@.b; == 1; in (Mode@.a,)`", kRaises,
     kMode},
    {Other, "enum members",
     "`[mode.name for mode in Mode@];len(Mode@);list(Mode@.__members__);{Mode@.a: "
     "1}.get(Mode@.c);Mode@.a in Mode@;bool(Mode@.b);str(Mode@.a);f'{Mode@.a}';Mode@.a < "
     "Mode@.b;Mode@.a + $int`",
     kRaises, kMode},
    {Other, "enum.Flag",
     "(Right@.a `|;&;^` Right@($small))`.value; == Right@.a;.__bool__();.__contains__(Right@.a)`",
     0, R"(
Right@ = enum.`Flag;IntFlag`('Right', 'a b'))"},
    {Other, "UserDict and UserList",
     "`dict(collections.UserDict($dict));list(collections.UserList($seq) + "
     "$list);collections.UserList($list)[$slice].data;collections.UserDict($dict).pop($key, 0)`"},
    {Other, "copy of a container",
     "copy.`copy;deepcopy`(`($list, $dict);{'a': $rows};[$&list, $1];$range;$frozen;$slice`)"},
    {Statement, "change of a copy",
     "first = copy.`copy;deepcopy`($&rows)\nfirst[0].append($int)\n$=other = first, $1"},
    {Statement, "contextvars",
     "first = contextvars.ContextVar('a', default=1)\nrest = "
     "first.set($int)\n`pass;first.reset(rest)`\n$=other = first.get()"},

    {Random, "random.Random", "random.Random(`0;1`)", kPlain},
    {Float, "random float", "`random;$random`.`random();uniform($int, $int)`"},
    {Int, "random integer",
     "`random;$random`.`randint(0, 9);randrange(9);randrange(1, 9, 2);choice([1, 2, "
     "3]);getrandbits(4)`"},
    {List, "random sample", "`random;$random`.`sample(range(5), $small);choices((1, 2, 3), k=2)`"},
    {Statement, "random.shuffle", "`random;$random`.shuffle($&list)"},
    {Statement, "random.seed", "`random;$&random`.seed($small)"},
    {Statement, "random state", "first = $&random.getstate()\n$1.random()\n$1.setstate(first)"},
};

}  // namespace

std::span<const Rule> record_rules() { return kRules; }

}  // namespace torchrift::language
