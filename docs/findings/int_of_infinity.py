import math

import torch


def f(x, r):
    v2 = None
    try:
        v = int(r + math.inf)
    except Exception as error:
        v2 = type(error).__name__
    return x + 1, v2


def run(fn):
    out = fn(torch.ones(2), 0.5)
    return repr(out[1])


eager = run(f)
compiled = run(torch.compile(f, backend="eager", dynamic=True))
assert compiled == eager, f"{eager=}, {compiled=}"
