import torch


def f(x):
    xs = [1, 2]
    v = None
    items = reversed(xs)
    next(items, None)
    xs.clear()
    v = list(items)
    return x + 1, v


def run(fn):
    out = fn(torch.ones(2))
    return len(out[1])


eager = run(f)
compiled = run(torch.compile(f, backend="eager"))
assert compiled == eager, f"{eager=}, {compiled=}"
