import random

import torch


def f(x):
    xs = [1, 1, (lambda k: k + 1)(1)]
    random.shuffle(xs)
    return x + 1, xs


def run(fn):
    random.seed(0)
    fn(torch.ones(2))
    out = fn(torch.ones(2))
    return out[1][0]


eager = run(f)
compiled = run(torch.compile(f, backend="eager"))
torch.testing.assert_close(compiled, eager)
