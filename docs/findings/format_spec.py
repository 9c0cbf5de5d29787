import torch


def f(x):
    return x + 1, format(1, ">5")


def run(fn):
    out = fn(torch.ones(2))
    return repr(out[1])


eager = run(f)
compiled = run(torch.compile(f, backend="eager"))
assert compiled == eager, f"{eager=}, {compiled=}"
