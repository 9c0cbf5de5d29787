import numpy
import torch


def f(x):
    return x + 1, numpy.array_split(numpy.array([3, -1, 2]), 2)


eager = type(f(torch.ones(2))[1]).__name__
compiled = type(torch.compile(f, backend="eager")(torch.ones(2))[1]).__name__
assert compiled == eager, f"{eager=}, {compiled=}"
