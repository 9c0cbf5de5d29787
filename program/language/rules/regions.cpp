// What users tell the compiler about a part of their function. Eager ignores it all.

#include "program/language/rule.h"

namespace torchrift::language {
namespace {

using enum Type;

constexpr Rule kRules[] = {
    // Dynamo traces a region once, and takes that graph again if it thinks that nothing has changed.
    {Statement, "compile region", R"(
a = region@($&tensor, `$&int;$&float;$&bool;$&list;$&dict;$&obj;$&fn;$&str`)
$block
$=other = a, region@($1, $2))",
     kIsDear | kRaises, R"(
@torch.compiler.nested_compile_region
def region@(t, held):
    return t + `?held;held;held;sum(held);sum(held.values());held.a;held(1);len(held)`)"},
    {Statement, "compile region that is a closure", R"(
marked = torch.compiler.nested_compile_region(lambda a, k: a * k + $^int)
a = marked($&tensor, 1)
`pass;$block`
$=other = a, marked($2, `1;2;1.0;True`))",
     kIsDear | kRaises},
    {Other, "compile region of modules", "[shift($&tensor) for shift in (Shift(1), `Shift(1);Shift($int);Shift(1.0);Shift(1).eval()`, Shift(2))]", kIsDear | kRaises, R"(
class Shift(torch.nn.Module):
    def __init__(self, c):
        super().__init__()
        self.c = c
    @torch.compiler.nested_compile_region
    def forward(self, t):
        return t.long() + self.c + self.training)"},
    {Other, "function in the graph", "opaque@($tensor, `$small;[$small, 1];{'k': $small};($small,)`)", kIsDear | kRaises, R"(
@torch.`compiler.allow_in_graph;_dynamo.nonstrict_trace;_dynamo.dont_skip_tracing`
def opaque@(t, held):
    return t + `?held;held[0];held['k'];len(held)`)"},
    {Other, "cond on a Python value", "(lambda k: torch.cond($bool, lambda t: `t + k;{'p': t + k};(t + k, t.sum())`, lambda t: `?t * k;{'p': t * k};(t * k, t.amax())`, ($tensor,)))($small)", kIsDear | kRaises},
    {Context, "annotation", "torch.`profiler.record_function('part');fx.traceback.annotate({'part': 1});_dynamo.error_on_graph_break(False);_dynamo.patch_dynamo_config(specialize_int=True);nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.MATH)`", kRaises},
};

}  // namespace

std::span<const Rule> region_rules() { return kRules; }

}  // namespace torchrift::language
