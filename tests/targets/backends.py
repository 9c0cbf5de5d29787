"""torch.compile backends: wrong ones that an oracle must catch, and right ones that round apart."""

import os
import signal
import sys
import time

import torch


def on_outputs(change):
    return lambda graph, _: lambda *inputs: [change(out) for out in graph(*inputs)]


def at_run_time(action):
    return on_outputs(lambda out: action() or out)


def operator_of(node):
    return getattr(node.target, "__name__", node.target)


def on_every_node(change):
    class Changing(torch.fx.Interpreter):
        def run_node(self, node):
            result = super().run_node(node)
            return change(node, result, self) if node.op.startswith("call") else result

    return lambda graph, _: Changing(graph).run


off_by_one = on_outputs(lambda out: out + 1)
off_by_a_thousandth = on_outputs(lambda out: out * 1.001)
nan_for_zero = on_outputs(lambda out: out.masked_fill(out == 0, torch.nan))
extra_dimension = on_outputs(lambda out: out.unsqueeze(0))
wider_dtype = on_outputs(lambda out: out.double())
copies_outputs = on_outputs(lambda out: out.clone())
detaches_outputs = on_outputs(lambda out: out.detach())
wrong_add_and_sin = on_every_node(
    lambda node, out, _: out + 1 if operator_of(node).startswith(("add", "sin")) else out
)
wrong_mul = on_every_node(lambda node, out, _: out * 2 if node.name.startswith("mul") else out)
wrong_mul_and_addcmul = on_every_node(
    lambda node, out, _: out * 2 if node.name.startswith(("mul", "addcmul")) else out
)
wrong_fft = on_every_node(lambda node, out, _: out * 2 if "fft" in operator_of(node) else out)
wrong_in_compiled_autograd = on_every_node(
    lambda node, out, _: [2 * t for t in out] if "sin_backward" in node.name else out
)
doubles_outputs = on_outputs(lambda out: 2 * out)
doubles_gradients = on_outputs(lambda out: 2 * out - out.detach())

segfaults = at_run_time(lambda: os.kill(os.getpid(), signal.SIGSEGV))
segfaults_or_aborts = at_run_time(
    lambda: os.kill(os.getpid(), signal.SIGABRT if "repro" in sys.argv[0] else signal.SIGSEGV)
)
hangs = at_run_time(lambda: time.sleep(3600))


def eats_memory(graph, _):
    hoard = []
    for _ in range(40):
        hoard.append(b"x" * (50 << 20))
        time.sleep(0.05)
    return graph


def loses_writes(graph, _):
    return lambda *inputs: graph(*(x.clone() for x in inputs))


def returns_its_input(_graph, _):
    return lambda x: [x]


def cannot_compile(_graph, _):
    torch.zeros(2).split(3, dim=7)


def ignores_bad_indices(graph, _):
    return lambda *inputs: graph(*(x if x.is_floating_point() else x * 0 for x in inputs))


def raises_another_type(_graph, _):
    def run(*_inputs):
        raise KeyError("another type")

    return run


def in_float64(graph, _):
    def run(x):
        return [out.to(x.dtype) if out.is_floating_point() else out for out in graph(x.double())]

    return run


def _one_ulp_lower(node, result, _):
    if "exp" in str(node.target):
        return torch.nextafter(result, torch.full_like(result, -torch.inf))
    return result


def _last_of_ties(node, result, interpreter):
    if node.target != "argmax":
        return result
    x = interpreter.env[node.args[0]]
    return len(x) - 1 - x.flip(0).argmax()


exp_one_ulp_lower = on_every_node(_one_ulp_lower)
last_of_ties = on_every_node(_last_of_ties)


def _swapped_pairs(out):
    return out.unflatten(-1, (-1, 2)).flip(-1).flatten(-2)


def _one_element_off(out):
    return out + (torch.arange(out.numel()).view(out.shape) == out.numel() // 3)


class _Twice(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x.clone()

    @staticmethod
    def backward(ctx, gradient):
        return 2 * gradient


def zeros_for_unused(graph, _):
    def run(*inputs):
        nothing = sum(0 * x.sum() for x in inputs if x.requires_grad)
        return [out + nothing for out in graph(*inputs)]

    return run


def drops_custom_operators(graph, _):
    for node in list(graph.graph.nodes):
        if "rift" in str(node.target):
            graph.graph.erase_node(node)
    graph.recompile()
    return graph


def asserts_internally(_graph, _):
    raise AssertionError("a broken invariant")


def declines_aliases(_graph, _):
    raise RuntimeError("aot_autograd() does not yet handle this")


right = on_outputs(lambda out: out)
swaps_columns = on_outputs(_swapped_pairs)
one_element_off = on_outputs(_one_element_off)
returns_zeros = on_outputs(torch.zeros_like)
wrong_when_small = on_outputs(lambda out: out + (out.abs() < 100))
doubles_only_gradients = on_outputs(_Twice.apply)
last_output_off = lambda graph, _: lambda *xs: [*graph(*xs)[:-1], graph(*xs)[-1] + 1]  # noqa: E731
wrong_under_torchrift = on_outputs(lambda out: out + ("torchrift_runtime" in sys.modules))
wrong_once_poisoned = on_outputs(lambda out: out + hasattr(torch, "poisoned"))


conjugates = on_outputs(lambda out: out.conj())


def remembers_items(graph, inputs):
    items = {}

    def first(node, out, _):
        return items.setdefault(node, out) if node.target == "item" else out

    return on_every_node(first)(graph, inputs)


def fails_a_check(_graph, _):
    def run(*_inputs):
        raise RuntimeError("Runtime assertion failed for expression u0 >= 2")

    return run


def steps_too_far(graph, inputs):
    def scaled(node, out, _):
        return out.mul_(1.001) if node.name.startswith("addcdiv_") else out

    return on_every_node(scaled)(graph, inputs)
