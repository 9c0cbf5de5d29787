import itertools

import torch


def f(x):
    it = iter(range(4))
    v = itertools.starmap(lambda a, b: a + b, zip(it, range(2)))
    return x + 1, it, v


eager = len(list(f(torch.ones(2))[1]))
compiled = len(list(torch.compile(f, backend="eager")(torch.ones(2))[1]))
assert compiled == eager, f"{eager=}, {compiled=}"
