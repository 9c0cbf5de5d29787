import random

import torch


def f(x):
    return x + 1, abs(random.random()) ** 0.5


def run(fn):
    random.seed(0)
    out = fn(torch.ones(2))
    return type(out[1]).__name__


eager = run(f)
compiled = run(torch.compile(f, backend="eager"))
assert compiled == eager, f"{eager=}, {compiled=}"
