// What Dynamo answers by itself about tensors, modules, trees and PyTorch's modes.

#include "program/language/rule.h"

namespace torchrift::language {
namespace {

using enum Type;

constexpr std::string_view kTrees = "from torch.utils import _pytree as pytree";

constexpr std::string_view kNetwork = R"(
network = torch.nn.Sequential(torch.nn.PReLU(), torch.nn.Sequential(torch.nn.Tanh(), torch.nn.PReLU(init=0.5)))
network.register_buffer('count', torch.ones(1)))";

/// In float64, so that no route's rounding shows. Dynamo does not check parameters.
constexpr std::string_view kSummary = R"(
D = torch.distributions
P = torch.tensor([0.25, 0.75], dtype=torch.float64)

def summary(d):
    at = d.mode if d.support.is_discrete else P
    return d.mean, d.variance, d.entropy(), d.expand((1, *d.batch_shape)).log_prob(at), D.kl_divergence(d, d))";

constexpr Rule kRules[] = {
    {Other, "layout of a tensor",
     "$&tensor`;[1:];[::2];.expand(2, -1);.repeat(2, 1).T;[None, :, None, "
     "None]`.`stride();storage_offset();is_contiguous();dim_order();nbytes;is_contiguous(memory_"
     "format=torch.channels_last);_is_view()`"},
    {Other, "type of a tensor",
     "`str;repr`(($&tensor`;.long();.half() * $float; > 0;.int() / "
     "$divisor`).`type();dtype;element_size();layout;device;is_signed()`)"},
    {Other, "torch's questions",
     "torch.`is_tensor($any);numel($tensor);finfo($tensor.dtype).eps;result_type($tensor.int(), "
     "$number).is_floating_point;promote_types($tensor.dtype, "
     "torch.int64).itemsize;broadcast_shapes($tensor.shape, ($small, "
     "1));sym_max(len($tensor), $int);overrides.has_torch_function(($tensor, "
     "$int));nn.modules.utils._pair($int)`"},
    {Other, "legacy tensor call",
     "`$&tensor.type(torch.DoubleTensor);$&tensor.new($small).fill_(1);$&tensor.data;torch."
     "FloatTensor($list);isinstance($any, torch.FloatTensor);$number in "
     "$&tensor;$&tensor.clone().resize_(1);$&tensor.clone().addcmul_($1, $1, value=$int)`"},
    {Other, "gradient within",
     "(lambda leaf: `torch.autograd.grad((leaf * leaf * $int).sum(), leaf);(leaf.is_leaf, (leaf + "
     "1).is_leaf, leaf.grad);torch.no_grad()(lambda: leaf + "
     "1)().requires_grad`)($tensor.detach().requires_grad_())"},
    {Context, "PyTorch's mode",
     "torch.`autocast('cpu', "
     "enabled=False);autograd.forward_ad.dual_level();device('cpu');_C.DisableTorchFunction();"
     "autograd.graph.disable_saved_tensors_hooks('off')`",
     kRaises},
    {Bool, "PyTorch's state",
     "torch.`is_grad_enabled;is_autocast_enabled;are_deterministic_algorithms_enabled;_C._is_torch_"
     "function_enabled`()"},
    {Other, "pytree",
     "pytree.`tree_map(lambda k: [k], ;tree_flatten(;tree_map(str, `[$dict, $rows, "
     "`$tuple;None;$tensor.shape[0]`])`?;[0];`",
     0, kTrees},
    {Other, "members of a module",
     "`[name for name, _ in network.named_parameters()];[name for name, _ in "
     "network.named_modules()];list(network.state_dict());len(list(network.buffers()));network["
     "$slice]($tensor).detach();network.get_submodule('1.1')($tensor).detach();torch.func."
     "functional_call(network, {'0.weight': $tensor[:1]}, $tensor).detach()`",
     kRaises, kNetwork},
    {Other, "continuous distribution",
     "summary(D.`Normal;Laplace;Gumbel;Gamma;Beta;Uniform`(P / 2, P + 1))", 0, kSummary},
    {Other, "distribution of one parameter",
     "summary(D.`Exponential;HalfNormal;ContinuousBernoulli;Dirichlet;Bernoulli;Geometric;"
     "Categorical;OneHotCategorical`(P))",
     0, kSummary},
    {Other, "compound distribution",
     "summary(D.`MultivariateNormal(P, P.diag());MultivariateNormal(P, "
     "precision_matrix=P.diag());LowRankMultivariateNormal(P, P[:, None], "
     "P);Independent(D.Normal(P, P), 1);LogNormal(P, P);Binomial(3, P)`)",
     0, kSummary},
};

}  // namespace

std::span<const Rule> tensor_rules() { return kRules; }

}  // namespace torchrift::language
