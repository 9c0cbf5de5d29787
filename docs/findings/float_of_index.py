import torch


class Position:
    def __index__(self):
        return 1


def f(x):
    return x + 1, float(Position())


def run(fn):
    out = fn(torch.ones(2))
    return type(out[1]).__name__


eager = run(f)
compiled = run(torch.compile(f, backend="eager"))
assert compiled == eager, f"{eager=}, {compiled=}"
