import torch


def f(x):
    with torch.autocast("cpu", enabled=False) as v:
        pass
    return x + 1, v


eager = type(f(torch.ones(2))[1]).__name__
compiled = type(torch.compile(f, backend="eager")(torch.ones(2))[1]).__name__
assert compiled == eager, f"{eager=}, {compiled=}"
