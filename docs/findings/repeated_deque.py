import collections

import torch


def f(x):
    return x + 1, collections.deque([3, 1, 2], maxlen=3) * 2


def run(fn):
    out = fn(torch.ones(2))
    return len(out[1])


eager = run(f)
compiled = run(torch.compile(f, backend="eager"))
assert compiled == eager, f"{eager=}, {compiled=}"
