import operator

import torch


def f(x):
    return x + 1, hasattr(operator.methodcaller("bit_length"), "__name__")


def run(fn):
    out = fn(torch.ones(2))
    return out[1]


eager = run(f)
compiled = run(torch.compile(f, backend="eager"))
torch.testing.assert_close(compiled, eager)
