import numpy
import torch


def f(x):
    return x + 1, numpy.median(numpy.array([3, -1, 2]))


def run(fn):
    out = fn(torch.ones(2))
    return out[1]


eager = run(f)
compiled = run(torch.compile(f, backend="eager"))
torch.testing.assert_close(compiled, eager)
