// Autograd and `torch.func` inside of a function, where they meet Python's values.

#include "program/language/rule.h"

namespace torchrift::language {
namespace {

using enum Type;

constexpr Flags kDerives = kIsDear | kDifferentiates;

/// Polynomials in float64, so that no route's rounding shows.
#define LEAF R"(
def leaf_of(t):
    return t.detach().double().requires_grad_()
)"

constexpr Rule kRules[] = {
    {Other, "gradient within", "(lambda leaf: `torch.autograd.grad((leaf * leaf * $int).sum(), leaf);(leaf.is_leaf, (leaf + 1).is_leaf, leaf.grad);torch.no_grad()(lambda: leaf + 1)().requires_grad`)($tensor.detach().requires_grad_())", kDerives},
    {Statement, "autograd.grad", R"(
a, b = leaf_of($&tensor), leaf_of($1 + 1)
$=other = torch.autograd.grad(`(a * a * b).sum(), (a, b);(a * $small).sum(), [a, b], allow_unused=True;a.sum(), [a, b], materialize_grads=True;[a * b, a], a, [b.detach(), a.detach()];torch.autograd.grad((a * a * b).sum(), a, create_graph=True)[0].sum(), (a, b)`))",
     kDerives, LEAF},
    {Statement, "backward", R"(
a, b = leaf_of($&tensor), leaf_of($1 + 1)
`pass;a.grad = b.detach().clone();(a * 2).sum().backward()`
`(a * b * $small).sum().backward();(a * b).backward(b.detach());(a * b).sum().backward(inputs=[b]);torch.autograd.backward([(a * a).sum(), b.sum()])`
$=other = a.grad, b.grad)",
     kDerives, LEAF},
    {Statement, "hook on a tensor", R"(
a = leaf_of($&tensor)
b = a * a
handle = `b;a`.register_hook(lambda grad: `grad * $&int;$&list.append(1);grad + len($&list)`)
`pass;handle.remove();b.register_hook(lambda grad: grad + 1);$block`
$=other = torch.autograd.grad(b.sum(), a))",
     kDerives | kRaises, LEAF},
    {Statement, "autograd.Function with a context", R"(
a = leaf_of($&tensor)
b = Scaled@.apply(a, `$int;$list;$dict;$fn;$obj`)
`pass;$block`
$=other = torch.autograd.grad(b.sum(), a))",
     kDerives | kRaises, LEAF R"(
class Scaled@(torch.autograd.Function):
    @staticmethod
    def forward(ctx, t, held):
        ctx.held = held
        ctx.save_for_backward(t)
        return t * t
    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.saved_tensors[0] * `?ctx.held;sum(ctx.held);len(ctx.held);ctx.held(1);ctx.held.a`, None)"},
    {Statement, "autograd.Function of two results", R"(
a, b = leaf_of($&tensor), `leaf_of($1);$1.double()`
first, second = Pair@.apply(a, b)
$=other = second.requires_grad, torch.autograd.grad(`first;first + second`.sum(), a))",
     kDerives | kRaises, LEAF R"(
class Pair@(torch.autograd.Function):
    @staticmethod
    def forward(a, b):
        return a * b, a + b
    @staticmethod
    def setup_context(ctx, inputs, output):
        `pass;ctx.mark_non_differentiable(output[1]);ctx.set_materialize_grads(False)`
    @staticmethod
    def backward(ctx, first, second):
        return first if second is None else first + second, first if ctx.needs_input_grad[1] else None)"},
    {Other, "Jacobian", "torch.func.`jacrev;jacfwd;hessian`(lambda a, b: `a * b.sum() * $&int;{'p': a * a, 'q': (a * b)[0]};(a * a * b).sum()`, argnums=`0;1;(0, 1)`)(*[$tensor.double()] * 2)", kIsDear | kRaises},
    {Other, "torch.func.grad", "torch.func.`grad;grad_and_value`(lambda tree, k: ((tree['a'] * tree['b'][0] * $^int).sum(), tree['a'] + k), has_aux=True)({'a': $&tensor.double(), 'b': [$2.double() + 1]}, $small)", kIsDear | kRaises},
    {Other, "torch.func.vmap", "torch.func.vmap(lambda a, k: `a * k;{'p': a.sum(), 'q': a * $^int}`, in_dims=(`0;1;-1`, None)`;, out_dims=-1;, chunk_size=1`)($tensor.expand(2, -1), $small)", kIsDear | kRaises},
    {Statement, "dual tensor", R"(
with torch.autograd.forward_ad.dual_level():
    dual = torch.autograd.forward_ad.make_dual($&tensor.double(), $1.double() + 1)
    $=other = tuple(torch.autograd.forward_ad.unpack_dual(`dual * dual * $small;dual.detach();$1`)))",
     kIsDear | kRaises},
    {Statement, "checkpoint of a closure", R"(
a = leaf_of($&tensor)
b = torch.utils.checkpoint.checkpoint(lambda t, held: t * t * `held;held['k'];len(held)`, a, `?$int;{'k': $int};$tuple`, use_reentrant=False`;, preserve_rng_state=False`)
$=other = torch.autograd.grad(b.sum(), a))",
     kDerives | kRaises, "import torch.utils.checkpoint\n" LEAF},
};

#undef LEAF

}  // namespace

std::span<const Rule> gradient_rules() { return kRules; }

}  // namespace torchrift::language
