import torch


def f(x, seen):
    seen -= frozenset({1, 2})
    return x + 1


def run(fn):
    seen = {1, 2}
    fn(torch.ones(2), seen)
    return sorted(map(repr, seen))


eager = run(f)
compiled = run(torch.compile(f, backend="eager"))
assert compiled == eager, f"{eager=}, {compiled=}"
