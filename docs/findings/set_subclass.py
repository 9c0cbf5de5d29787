import torch


class Bag(set):
    pass


def f(x):
    return x + 1, Bag([1, 2])


def run(fn):
    out = fn(torch.ones(2))
    return repr(out[1])


eager = run(f)
compiled = run(torch.compile(f, backend="eager"))
assert compiled == eager, f"{eager=}, {compiled=}"
