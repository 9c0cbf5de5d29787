#include "program/language/rule.h"

namespace torchrift::language {
namespace {

using enum Type;

constexpr Rule kRules[] = {
    {Int, "integer", "`1;2;0;3;-1;-3;7;10`", kPlain},
    {Int, "k", "k", kPlain | kHasK},
    {Small, "small", "`1;2;0;3`", kPlain},
    {Divisor, "divisor", "`2;-2;3;-3;1`", kPlain},
    {Index, "index", "`0;-1;1;-2;2;9;-9`", kPlain},
    {Float, "real", "`0.5;2.0;-1.5;0.0;2.5;0.1;-0.25`", kPlain},
    {Bool, "truth", "`True;False`", kPlain},
    {Other, "None", "None", kPlain},

    {Small, "computed size", "$int % 4"},
    {Index, "computed index", "$int % 2 - `0;1`"},
    {Divisor, "computed divisor", "$int or `1;-2`"},
    {Int, "integer arithmetic", "$int `+;-;*` $int"},
    {Int, "integer division", "$int `//;%` $divisor"},
    {Int, "bitwise operator", "$int `&;|;^` $int"},
    {Int, "shift", "$int `<<;>>` $small"},
    {Int, "integer power", "`$divisor ** $small;pow($int, 2);pow($int, $small, 5)`"},
    {Int, "unary operator", "`-;~;+`$int"},
    {Int, "abs", "abs($int)"},
    {Int, "min and max of integers", "`max;min`($int, $int`;, $int`)"},
    {Int, "int", "int(`$float;$bool`)"},
    {Int, "round", "round(`$float;$int;$int, -1`)"},
    {Int, "integer methods", "$int.`bit_length();real;numerator;conjugate();__index__()`"},
    {Int, "math on integers",
     "math.`gcd($int, $int);lcm($int, $small);isqrt(abs($int));comb($small + 2, "
     "$small);factorial($small)`"},
    {Int, "math rounding", "math.`floor;ceil;trunc`($number)"},
    {Int, "arithmetic on bool", "`$bool + $bool;$bool * $int;-$bool;$int - $bool`"},
    {Int, "conditional expression", "$int if $bool else $int"},
    {Int, "and and or", "$int `or;and` $int"},
    {Int, "operator arithmetic", "operator.`add;sub;mul;and_;xor;iadd;isub`($int, $int)"},
    {Int, "operator division", "operator.`floordiv;mod;ifloordiv;imod`($int, $divisor)"},
    {Int, "operator unary", "operator.`neg;abs;pos;invert;index`($int)"},
    {Statement, "in-place arithmetic",
     "$=int `+= $int;-= $int;*= $divisor;//= $divisor;%= $divisor;&= $int;^= $int;<<= $small`"},
    {Statement, "in-place float arithmetic",
     "$=float `+= $number;-= $number;*= $divisor;/= $divisor;//= $divisor;%= $divisor`"},

    {Float, "float arithmetic", "$float `+;-;*` $number"},
    {Float, "true division", "$number / $divisor"},
    {Float, "float division", "$float `//;%` `$divisor;0.75;-0.5`"},
    {Float, "float", "float(`$int;$bool;$float;'1.5'`)"},
    {Float, "float sign",
     "`-$float;abs($float);math.fabs($number);math.copysign($number, $divisor)`"},
    {Float, "float power",
     "`$float ** 2;abs($float) ** 0.5;$divisor ** -1;math.pow($divisor, $small)`"},
    {Float, "round to digits", "round($float, `0;1;-1`)"},
    {Float, "min and max of floats", "`max;min`($float, $float)"},
    {Float, "math functions", "math.`sin;cos;tanh;atan;radians;erf`($number)"},
    {Float, "math on positives", "math.`sqrt;log;log2;log10;log1p`(abs($number) + 1)"},
    {Float, "math of two", "math.`hypot;fmod;remainder;atan2`($number, $divisor)"},
    {Float, "math.fsum", "math.fsum($iterable)"},
    {Int, "math.prod", "math.prod($iterable`;, start=$int`)"},

    {Bool, "comparison", "$number `<;<=;==;!=;>;>=` $number"},
    {Bool, "chained comparison", "$int `<;==;>=` $int `<;!=;>=` $int"},
    {Bool, "not", "not $any"},
    {Bool, "bool", "`bool;operator.truth;operator.not_`($any)"},
    {Bool, "logic", "$bool `and;or;&;|;^;==;is` $bool"},
    {Bool, "operator comparison", "operator.`lt;le;eq;ne;gt;ge`($number, $number)"},
    {Bool, "math predicates",
     "math.`isfinite($number);isnan($number);isclose($number, $number);isclose($number, $number, "
     "abs_tol=1)`"},
    {Bool, "float.is_integer", "$float.is_integer()"},
    {Bool, "isinstance",
     "isinstance(`$int;$bool;$float;$sized;$iter;$obj;$view`, `int;float;bool;(list, "
     "tuple);dict;set;str;object`)"},
    {Bool, "isinstance of an ABC",
     "isinstance(`$sized;$iter;$obj;$view;$fn`, "
     "collections.abc.`Sequence;Iterable;Iterator;Mapping;Hashable;Sized;Callable;MutableSet`)"},
    {Bool, "callable", "callable(`$fn;$obj;$int;$error`)"},
    {Bool, "is None", "`$int;$list;$obj;$dict.get($key)` `is;is not;==` None"},
    {Bool, "equality of other types",
     "`$list;$int;$set;$str;$range;$dict` `==;!=` `$tuple;$frozen;$float;$list;$bool`"},

    {Other, "division by zero", "$number `//;%;/` `0;$int;0.0`", kRaises},
    {Other, "divmod", "divmod($number, $divisor)"},
    {Other, "min and max of mixed types", "`max;min`(`$int, $float;$bool, $int;$float, $int`)"},
    {Other, "and and or of containers", "$sized `or;and` $any"},
    {Other, "power", "$int ** `-1;0.5;$small;-2`", kRaises},
    {Other, "negative shift", "$int `<<;>>` -$small", kRaises},
    {Other, "big integer", "($int + 2**`31;53;70`) `//;%;>>;/` 3"},
    {Other, "NaN and infinity",
     "`max;min;operator.eq;operator.lt;operator.mul`(`math.nan, $float;$float, math.nan;math.inf, "
     "$float;-math.inf, $int`)"},
    {Other, "rounding what is not finite", "`int;round;math.floor`($float + math.`inf;nan`)",
     kRaises},
    {Other, "math out of domain", "math.`sqrt;log;acos;exp;factorial`(`$small - 2;$small * 400`)",
     kRaises},
    {Other, "math with two results", "math.`modf;frexp`($number)"},
    {Other, "complex", "complex($number, $number)`;.real;.conjugate(); * $int; == $number`"},
    {Other, "integer to bytes", "abs($int).to_bytes(`2;1`, '`big;little`')", kRaises},
    {Other, "float methods", "float($number).__`neg__();add__($int);rsub__($int);eq__($str)`"},
    {Other, "integer dunder methods",
     "$int.__`add;rsub;eq;lt;mul`__(`$int;$float`) is NotImplemented"},
    {Other, "type", "type(`$number;$bool;$sized;$obj;$view;$int / 1;$bool + 0`).__name__"},
    {Other, "unsupported operands",
     "`$int;$list;$str;None;$set;$dict` `+;-;<;|` `$tuple;None;$str;$list;$set`", kRaises},
    {Statement, "an equal value of another type",
     "`$=int = float($1);$=int = bool($1);$=list = tuple($1);$=float = int($1);$=bool = "
     "int($1);$=dict = collections.OrderedDict($1);$=set = frozenset($1)`",
     kBetweenCalls},
};

}  // namespace

std::span<const Rule> number_rules() { return kRules; }

}  // namespace torchrift::language
