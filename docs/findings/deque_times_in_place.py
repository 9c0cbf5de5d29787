import collections

import torch


def f(x):
    global q
    q *= 2
    return x + 1, q


def run(fn):
    global q
    q = collections.deque([1, 2])
    out = fn(torch.ones(2))
    return out[1] is q


eager = run(f)
compiled = run(torch.compile(f, backend="eager"))
assert compiled == eager, f"{eager=}, {compiled=}"
