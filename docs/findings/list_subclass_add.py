import torch


class Stack(list):
    pass


def f(x):
    xs = Stack([1, 2])
    xs += xs
    return x + 1, xs


def run(fn):
    out = fn(torch.ones(2))
    return type(out[1]).__name__


eager = run(f)
compiled = run(torch.compile(f, backend="eager"))
assert compiled == eager, f"{eager=}, {compiled=}"
