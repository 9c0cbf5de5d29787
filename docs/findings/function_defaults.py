import torch


def f(x):
    v = None
    inner = lambda c=1: c
    inner.__defaults__ = ((lambda k: k + 1)(1),)
    v = inner(), inner.__name__, getattr(inner, "total", None)
    return x + 1, v


def run(fn):
    out = fn(torch.ones(2))
    return out[1][0]


eager = run(f)
compiled = run(torch.compile(f, backend="eager"))
torch.testing.assert_close(compiled, eager)
