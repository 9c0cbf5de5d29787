#include "program/language/rule.h"

namespace torchrift::language {
namespace {

using enum Type;

constexpr Rule kRules[] = {
    {Tensor, "tensor", "torch.ones(`2;3;5`)", kPlain},
    {Tensor, "number into a tensor",
     "`$&tensor + $number;$&tensor * $divisor;$number - $&tensor;$&tensor + "
     "$bool;$&tensor.clamp(max=$int)`"},
    {Tensor, "tensor of numbers",
     "$&tensor + torch.`tensor($list + [0]);full((2,), "
     "$number);arange($small);as_tensor($number);ones($small)`.sum()"},
    {Tensor, "tensor from NumPy", "$&tensor + torch.from_numpy($array).sum()"},
    {Int, "size of a tensor",
     "`$&tensor.shape[0];len($&tensor);$&tensor.numel();$&tensor[$slice.start or 0:].size(0)`"},
    {Tuple, "torch.Size", "`$&tensor.shape;torch.Size($seq);$&tensor.shape + $tuple`"},
    {Statement, "flow into a tensor", "$=tensor = $1 `+;-` `$int;$float;len($sized);sum($seq)`"},
    {Other, "tensors in a container",
     "`[$&tensor + k for k in $source];{$key: $tensor};($tensor, "
     "$int);collections.deque([$tensor], 1)`"},
    {Other, "built-in on tensors",
     "`sum([$tensor, $tensor], $int);sum(k * $&tensor for k in "
     "$seq);functools.reduce(operator.add, [$tensor, $int]);list(itertools.accumulate([$tensor, "
     "$int]));math.prod([$tensor, $int]);dict(zip('ab', $tensor));list(reversed($tensor))`"},

    // Of three integers each. PyTorch declares that a reversed view is a copy, so none is drawn.
    {Array, "array", "numpy.`array([3, -1, 2]);arange(3);array([2, 2, 0])`", kPlain},
    {Array, "array of numbers", "numpy.`array([$int, $int, $int]);full(3, $int);arange(3) * $int`"},
    {Array, "array arithmetic", "$array `+;-;*;&;^` `$array;$int`"},
    {Array, "array division", "$array `//;%` $divisor"},
    {Array, "NumPy function",
     "numpy.`abs;negative;sign;square;cumsum;sort;copy;asarray;ravel;ones_like;cumprod`($array)"},
    {Array, "NumPy function of two",
     "numpy.`maximum;minimum;add;subtract;gcd`($array, `$array;$int`)"},
    {Array, "array rearrangement",
     "numpy.`roll($array, $index);clip($array, $int, $int);where($array > $int, $array, "
     "$int);take($array, [2, 0, -1]);flip($array).copy();argsort($array, kind='stable')`"},
    {Array, "array view", "$array`[:];.reshape(-1);.T;[None][0];.copy();.flatten();.astype(int)`"},
    {Int, "array element", "int($array[$index])", kRaises},
    {Int, "array reduction",
     "int($array.`sum();max();min();argmax();argmin();prod();dot($array)`)"},
    {Int, "array size", "$array.`size;ndim;shape[0];itemsize;nbytes`"},
    {Bool, "array predicate",
     "bool(`$array.any();$array.all();numpy.array_equal($array, $array);$int in "
     "$array;numpy.allclose($array, $array)`)"},
    {List, "array.tolist", "$array.tolist()"},
    {Other, "array statistics", "numpy.`mean;std;var;median;ptp;count_nonzero;average`($array)"},
    {Other, "array promotion",
     "$array.astype(numpy.`int8;uint8;float32;bool_;int32`) `+;*;/;==` "
     "`$small;$float;$array;$bool`"},
    {Other, "array of floats", "numpy.`round;floor;trunc;rint;tanh;signbit`($array / `2;-4`)"},
    {Other, "array power", "$array ** `2;0;-1;2.0`", kRaises},
    {Other, "array shapes",
     "numpy.`concatenate([$array, $array]);stack([$array, $array], axis=$index);tile($array, "
     "$small);repeat($array, $small);outer($array, $array);diff($array, $small);append($array, "
     "$int);diag($array);split($array, $small + 1);array_split($array, 2);pad($array, "
     "1);cross($array, $array)`",
     kRaises},
    {Other, "array search",
     "numpy.`unique($array);nonzero($array);searchsorted(numpy.sort($array), "
     "$int);bincount(abs($array) % 4);isin($array, $list);argwhere($array)`"},
    {Other, "array creation",
     "numpy.`arange($int % 5, 0, -1);linspace(0, $int, $small);zeros($small);eye($small, "
     "k=$index);array($list);array($rows);full(2, $float);array([$bool, $int]);tri($small)`",
     kRaises},
    {Other, "array indexing", "$&array[`$1 > $int;[0, $index];$index:;None, ::2;$list`]", kRaises},
    {Other, "NumPy scalar",
     "numpy.`int64;float32;float64;bool_;int8`($small) `+;*;>;//` `$divisor;0.5`"},
    {Other, "array dtype",
     "`str($array.dtype);$array.dtype.kind;$array.dtype == numpy.int64;($array / "
     "2).dtype.name;numpy.result_type($array, $float).name`"},
    {Statement, "array assignment", "$&array[`0;-1;:2;[0, 2];$1 > 1;...`] `=;+=` $int"},
    {Statement, "in-place array operator",
     "$=array `+= $array;*= $divisor;//= $divisor;-= $int;/= 2;+= $float`", kRaises},
    {Statement, "in-place array method",
     "`$&array.sort();$&array.fill($int);numpy.add($array, 1, out=$&array);numpy.copyto($&array, "
     "$array);$&array.put(0, $int)`"},
};

}  // namespace

std::span<const Rule> array_rules() { return kRules; }

}  // namespace torchrift::language
