import torch


def f(x):
    return x + 1, reversed(range(2))


eager = len(list(f(torch.ones(2))[1]))
compiled = len(list(torch.compile(f, backend="eager")(torch.ones(2))[1]))
assert compiled == eager, f"{eager=}, {compiled=}"
