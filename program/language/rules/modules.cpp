// The Python in `torch.nn`: containers, hooks, and what a module makes of its attributes.

#include "program/language/rule.h"

namespace torchrift::language {
namespace {

using enum Type;

/// Its modules take integers, so they mix with all other rules.
#define STEP R"(
class Step(torch.nn.Module):
    def __init__(self, c):
        super().__init__()
        self.c = c
    def forward(self, k):
        return 2 * k + self.c + self.training
)"

constexpr std::string_view kSteps = STEP R"(
steps@ = torch.nn.`ModuleList([Step(1), Step(2), Step(3)]);Sequential(Step(1), Step(2), Step(3))`)";

constexpr std::string_view kTable = STEP R"(
table = torch.nn.ModuleDict({'b': Step(1), 'a': Step(2)}))";

constexpr std::string_view kNetwork = R"(
network = torch.nn.Sequential(torch.nn.PReLU(), torch.nn.Sequential(torch.nn.Tanh(), torch.nn.PReLU(init=0.5)))
network.register_buffer('count', torch.ones(1)))";

constexpr Rule kRules[] = {
    {Fn, "module as a function", "`Step($int);Step($int).eval();torch.nn.Sequential(Step($int), Step(1))`", 0, STEP},
    {Other, "list of modules", "`steps@[$index]($int);[step(1) for step in steps@[$slice]];[step($int) for step in reversed(steps@)];[k * step(k) for k, step in enumerate(steps@)];len(steps@[$slice]);steps@[$index] in steps@;[step(1) for step in steps@.children()]`", kRaises, kSteps},
    {Statement, "change of a list of modules", "`steps@.append(Step($int));steps@.insert($index, Step($int));steps@[$index] = Step($int);del steps@[$index];steps@.pop($index);steps@.extend([Step($int)]);steps@[0].c = $int;steps@.train($bool);steps@.apply(lambda step: setattr(step, 'c', 5));steps@[0].forward = $fn`\n$=other = [step(1) for step in steps@]", kRaises | kAltersClasses, kSteps},
    {Other, "dict of modules", "`table[$key]($int);$key in table;[(key, step($int)) for key, step in table.items()];list(table);[step(1) for step in table.values()];getattr(table, $key, abs)(-1);hasattr(table, $key)`", kRaises, kTable},
    {Statement, "change of a dict of modules", "`table[$key] = Step($int);del table[$key];table.pop($key);table.update({$key: Step($int)});table.add_module($key, Step($int));table.clear();table.a = Step($int);table.a = None`\n$=other = [(key, step and step(1)) for key, step in table.items()]", kRaises | kAltersClasses, kTable},
    {Fn, "module with a hook", "hooked@", 0, STEP R"(
hooked@ = Step(1)
hooked@.register_forward_hook(lambda step, args, out: out * 3)
hooked@.register_forward_`hook(lambda step, args, out: out + args[0]);hook(lambda step, args, out: out + 1, prepend=True);hook(lambda step, args, kwargs, out: None, with_kwargs=True);pre_hook(lambda step, args: args[0] + step.c);pre_hook(lambda step, args, kwargs: ((), {'k': args[0] - 1}), with_kwargs=True)`)"},
    {Statement, "hook on a module", R"(
step = Step($int)
handle = step.register_forward_`hook(lambda step, args, k: $^int);pre_hook(lambda step, args: $&list.append(args[0]))`
first = step(1)
`handle.remove();pass`
$=other = first, step(2))",
     0, STEP},
    {Other, "container of parameters", "[(weight * $int).detach() for weight in weights@`;[$slice];.values()`]", kIsDear | kRaises, R"(
weights@ = torch.nn.Parameter`?List;List;Dict`(`?[torch.ones(1), torch.zeros(2)];[torch.ones(1), torch.zeros(2)];{'b': torch.ones(1), 'a': torch.zeros(2)}`))"},
    {Statement, "tensor in a module", R"(
step = Step(1)
step.`register_buffer('kept', $tensor);register_buffer('kept', $tensor, persistent=False);register_buffer('kept', None);kept = torch.nn.Buffer($tensor);kept = $tensor`
`step.kept = $tensor;del step.kept;pass`
$=other = getattr(step, 'kept', 0), [name for name, _ in step.named_buffers()])",
     kIsDear | kRaises, STEP},
    {Other, "members of a module", "`[name for name, _ in network.named_parameters()];[name for name, _ in network.named_modules()];list(network.state_dict());len(list(network.buffers()));network[$slice]($tensor).detach();network.get_submodule('1.1')($tensor).detach();torch.func.functional_call(network, {'0.weight': $tensor[:1]}, $tensor).detach()`", kRaises, kNetwork},
    {Other, "lazy module", "(lazy($tensor.double().expand(2, -1)).detach(), lazy.num_features)", kIsDear | kRaises | kAltersClasses, R"(
lazy = torch.nn.LazyBatchNorm1d(dtype=torch.float64).eval())"},
    {Other, "parametrized module", "(bent($tensor).detach(), bent.weight.detach())", kIsDear, R"(
bent = torch.nn.utils.parametrize.register_parametrization(torch.nn.PReLU(init=-2.0), 'weight', torch.nn.Hardtanh()))"},
};

#undef STEP

}  // namespace

std::span<const Rule> module_rules() { return kRules; }

}  // namespace torchrift::language
