#include "program/language/rule.h"

namespace torchrift::language {
namespace {

using enum Type;

constexpr Rule kRules[] = {
    {Str, "string", "`'ab';'';'a,b,a';' Hi x ';'12'`", kPlain},
    {Key, "key", "`'a';'b';'c';'z'`", kPlain},
    {Key, "computed key", "`('a', 'b', 'c')[$int % 3];'a' if $bool else 'b';chr(97 + $small)`"},
    {Str, "string concatenation", "`$str + $str;$str * $small;$small * $key`"},
    {Str, "string slice", "$str[$slice]"},
    {Str, "string case", "$str.`upper;lower;title;swapcase;capitalize;casefold`()"},
    {Str, "string trimming", "$str.`strip;lstrip;rstrip`(`;$key`)"},
    {Str, "string affixes", "$str.`removeprefix;removesuffix`($key)"},
    {Str, "string padding", "$str.`zfill(6);center(6);ljust(6, '*');rjust($small)`"},
    {Str, "str.replace", "$str.replace($key, $str`;, $small`)"},
    {Str, "str.join", "$key.join(`$str;$dict;map(str, $source);[str(k) for k in $source]`)"},
    {Str, "str of a number", "`str;repr;ascii;format`(`$int;$bool;$float;None`)"},
    {Str, "str of a container",
     "`str;repr`(`$list;$tuple;$dict;$range;$deque;$rows;$slice;$view`)"},
    {Str, "integer in another base", "`bin;hex;oct`($int)"},
    {Str, "f-string of an integer", "f'{$&int`;:>4;:03d;:+;:x;!r;:,;:.1f`}'"},
    {Str, "f-string of a float", "f'{$&float`:.2f;;:e;:8.3g;:.0%`}'"},
    {Str, "f-string of a string", "f'{$&str`;!r;!a;:^7;!r:>9;:.1`}|{$&bool`;:d;!s:>6`}'"},
    {Str, "f-string of a container", "f'{`$&list;$&tuple;$&dict;$&deque;$&rows``;!r;!s`}'"},
    {Str, "nested format", "f'{$&int:>{abs($&int) % 5}}{{}}'"},
    {Str, "str.format",
     "`'{} {}';'{1} {0}';'{0!r:>4}{0}';'{:.1f}{}'`.format($number, `$int;$str;$list;$dict`)"},
    {Str, "str.format with fields",
     "`'{a}-{b}'.format(a=$int, b=$list);'{0.a}'.format($obj);'{0[0]}'.format($list + "
     "[0]);'{a}'.format_map({'a': $int})`"},
    {Str, "format", "format($number, `'>5';'.1f';'+';'08.2f'`)"},
    {Str, "percent formatting",
     "`'%d' % $number;'%s-%r' % ($int, $str);'%5.1f%%' % $number;'%(a)s' % {'a': $list};'%s' % "
     "($list,)`"},
    {Int, "string search", "$str.`find;rfind;count`($key`;, $index`)"},
    {Int, "ord", "ord($key)"},
    {Int, "int of a string", "int($str`;, 16;, base=8`)", kRaises},
    {Int, "str.index", "$str.`index;rindex`($key)", kRaises},
    {Bool, "string predicates",
     "$str.`isdigit();isalpha();islower();startswith($key);endswith(($key, $key));isidentifier()`"},
    {Bool, "string comparison", "$str `==;<;in;not in;>=` $str"},
    {Other, "string splitting",
     "$str.`split();split(',');split(',', maxsplit=1);rsplit(sep=',', "
     "maxsplit=$small);partition($key);splitlines()`"},
    {Other, "string index", "$str[$index]", kRaises},
    {Other, "iterating a string",
     "`list;sorted;tuple;set`(`$str;reversed($str);enumerate($str);zip($str, $source)`)"},
    {Other, "bytes",
     "`$str.encode();$str.encode().decode();bytes($small);list($str.encode());$str.encode()[$slice]"
     "`"},
    {Other, "bad format",
     "`'{} {}'.format($int);'%d' % $str;format($str, 'd');'{a}'.format(**$dict)`", kRaises},
    {Other, "re",
     "re.`findall('[a-z]', $str);sub('a', $key, $str);split(',', $str);compile('a').match($str) is "
     "None`"},
    {Statement, "in-place concatenation", "$=str `+= $key;+= str($int);*= 2`"},
    {Statement, "formatting before a change",
     "$=other = `f'{$&list}';'{}'.format($&list);str($&list);'%s' % [$&list]`\n$2.append($int)"},
};

}  // namespace

std::span<const Rule> string_rules() { return kRules; }

}  // namespace torchrift::language
