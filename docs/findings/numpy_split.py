import numpy
import torch


def f(x):
    v3 = None
    try:
        v = numpy.split(numpy.array([3, -1, 2]), 1 + 1)
    except Exception as error:
        v3 = type(error).__name__
    return x + 1, v3


def run(fn):
    out = fn(torch.ones(2))
    return repr(out[1])


eager = run(f)
compiled = run(torch.compile(f, backend="eager"))
assert compiled == eager, f"{eager=}, {compiled=}"
