// What Dynamo answers by itself about tensors, trees, distributions and PyTorch's modes.

#include "program/language/rule.h"

namespace torchrift::language {
namespace {

using enum Type;

constexpr std::string_view kTrees = "from torch.utils import _pytree as pytree";

/// In float64, so that no route's rounding shows. Dynamo does not check parameters.
constexpr std::string_view kSummary = R"(
D = torch.distributions
P = torch.tensor([0.25, 0.75], dtype=torch.float64)

def summary(d):
    at = d.mode if d.support.is_discrete else P
    return d.mean, d.variance, d.entropy(), d.expand((1, *d.batch_shape)).log_prob(at), D.kl_divergence(d, d))";

constexpr Rule kRules[] = {
    {Other, "layout of a tensor", "$&tensor`;[1:];[::2];.expand(2, -1);.repeat(2, 1).T;[None, :, None, None]`.`stride();storage_offset();is_contiguous();dim_order();nbytes;is_contiguous(memory_format=torch.channels_last);_is_view()`"},
    {Other, "type of a tensor", "`str;repr`(($&tensor`;.long();.half() * $float; > 0;.int() / $divisor`).`type();dtype;element_size();layout;device;is_signed()`)"},
    {Other, "torch's questions", "torch.`is_tensor($any);numel($tensor);finfo($tensor.dtype).eps;result_type($tensor.int(), $number).is_floating_point;promote_types($tensor.dtype, torch.int64).itemsize;broadcast_shapes($tensor.shape, ($small, 1));sym_max(len($tensor), $int);overrides.has_torch_function(($tensor, $int));nn.modules.utils._pair($int)`"},
    {Other, "legacy tensor call", "`$&tensor.type(torch.DoubleTensor);$&tensor.new($small).fill_(1);$&tensor.data;torch.FloatTensor($list);isinstance($any, torch.FloatTensor);$number in $&tensor;$&tensor.clone().resize_(1);$&tensor.clone().addcmul_($1, $1, value=$int)`"},
    {Other, "operator on a tensor", "operator.`floordiv;mod;truediv;and_;or_;xor;lshift;sub;le;ne`(`torch.arange(1, 4), $divisor + 5;$small, torch.arange(1, 4);$bool, torch.arange(1, 4)`)", kRaises},
    {Other, "function of a tensor", "(`operator.neg;operator.pos;operator.invert;abs;list;sum;max;min;sorted;lambda a: a.new_tensor($list);lambda a: a.numpy() + 1;lambda a: a.tensor_split($small + 1);lambda a: a.untyped_storage().size();lambda a: a.data_ptr() == a[1:].data_ptr()`)(torch.arange(len($tensor)) - 1)", kRaises},
    {Other, "method of torch.Size", "(`operator.methodcaller('numel');operator.methodcaller('index', 2);operator.methodcaller('count', 2);operator.itemgetter($index);operator.itemgetter($slice);lambda size: size * $small;lambda size: $tuple + size;lambda size: {size: 1}.get($tuple);lambda size: size < $tuple`)($tensor.expand(2, -1).shape)", kRaises},
    {Statement, "attribute of a tensor", "a = $&tensor.clone()\n`a.tag = $any;a.data = a + 1;a.grad = a + 1;a.requires_grad = False;setattr(a, $key, 1)`\n$=other = a + 1, a.grad, getattr(a, 'tag', None), hasattr(a, 'a')", kRaises},
    {Statement, "mode with state", R"(
with Counting($&list) as mode:
    a = torch.neg($&tensor)
    `pass;a = a.neg();$block;with Counting($1): a = torch.neg(a)`
$=other = a, mode.count)",
     kIsDear | kRaises, R"(
class Counting(torch.overrides.TorchFunctionMode):
    def __init__(self, log):
        self.log, self.count = log, 0
    def __torch_function__(self, func, types, args=(), kwargs=None):
        if func in (torch.neg, torch.Tensor.neg):
            self.count += 1
            self.log.append(self.count)
        return func(*args, **(kwargs or {})))"},
    {Other, "subclass of Tensor", "(lambda t: `type(t + 1).__name__;type(torch.cat([t, t])).__name__;type(t[0]).__name__;t.doubled.as_subclass(torch.Tensor);t.sum();isinstance(t.detach(), Tagged);t.tag`)($tensor.clone().as_subclass(Tagged))", kIsDear, R"(
class Tagged(torch.Tensor):
    tag = 3
    doubled = property(lambda self: self * 2)
    def sum(self):
        return self.tag)"},
    {Context, "PyTorch's mode", "torch.`autocast('cpu', enabled=False);autograd.forward_ad.dual_level();device('cpu');_C.DisableTorchFunction();autograd.graph.disable_saved_tensors_hooks('off')`", kRaises},
    {Bool, "PyTorch's state", "torch.`is_grad_enabled;is_autocast_enabled;are_deterministic_algorithms_enabled;_C._is_torch_function_enabled`()"},
    {Other, "pytree", "pytree.`tree_map(lambda k: [k], ;tree_flatten(;tree_map(str, `[$dict, $rows, `$tuple;None;$tensor.shape[0]`])`?;[0];`", 0, kTrees},
    {Other, "walk of a pytree", "pytree.`tree_map_with_path(lambda path, k: (pytree.keystr(path), k), ;tree_map_only(int, $fn, ;tree_map(lambda a, b: b, *[;tree_map(lambda k: [k], is_leaf=lambda k: type(k) is list, tree=;tree_any(lambda k: k is None, ``$dict;$rows;$deque;($tuple, None);collections.OrderedDict($dict);collections.defaultdict(int, $dict);collections.namedtuple('Point', 'a b')($int, $list)``?;;] * 2;;`)", kRaises, kTrees},
    {Other, "continuous distribution", "summary(D.`Normal;Laplace;Gumbel;Gamma;Beta;Uniform`(P / 2, P + 1))", kIsDear, kSummary},
    {Other, "distribution of one parameter", "summary(D.`Exponential;HalfNormal;ContinuousBernoulli;Dirichlet;Bernoulli;Geometric;Categorical;OneHotCategorical`(P))", kIsDear, kSummary},
    {Other, "compound distribution", "summary(D.`MultivariateNormal(P, P.diag());MultivariateNormal(P, precision_matrix=P.diag());LowRankMultivariateNormal(P, P[:, None], P);Independent(D.Normal(P, P), 1);LogNormal(P, P);Binomial(3, P)`)", kIsDear, kSummary},
    {Other, "density", "(lambda d: (d.log_prob(P + 1), d.mean, d.variance, d.mode))(D.`Cauchy(P, P);StudentT(P + 2, P, P);Pareto(P, P + 2);Weibull(P, P + 1);Chi2(P + 2);FisherSnedecor(P + 2, P + 5);InverseGamma(P + 2, P);HalfCauchy(P);VonMises(P, P)`)", kIsDear | kRaises, kSummary},
    {Other, "divergence", "[D.kl_divergence(D.`Beta;Uniform`(P / 2, P), other) for other in (D.Normal(P, P), D.Gamma(P, P), D.Exponential(P), D.Pareto(P, P), D.Beta(P, P), D.Uniform(P - 1, P + 1))]", kIsDear, kSummary},
};

}  // namespace

std::span<const Rule> tensor_rules() { return kRules; }

}  // namespace torchrift::language
