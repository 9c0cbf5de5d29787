import math

import torch


def f(x):
    it = iter([1, 2])
    v = math.prod(it)
    return x + 1, it


def run(fn):
    out = fn(torch.ones(2))
    return len(list(out[1]))


eager = run(f)
compiled = run(torch.compile(f, backend="eager"))
assert compiled == eager, f"{eager=}, {compiled=}"
