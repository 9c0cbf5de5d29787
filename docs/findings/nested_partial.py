import functools

import torch


def f(x):
    n = 1
    return x + 1, functools.partial(functools.partial(max, 0, key=abs), n, default=n).args


def run(fn):
    out = fn(torch.ones(2))
    return len(out[1])


eager = run(f)
compiled = run(torch.compile(f, backend="eager"))
assert compiled == eager, f"{eager=}, {compiled=}"
