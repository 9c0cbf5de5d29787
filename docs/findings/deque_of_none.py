import collections

import torch


def f(x):
    q = collections.deque([1, 2], 0)
    q.remove(1)
    return x + 1


try:
    f(torch.ones(2))
except Exception as error:
    expected = type(error)
try:
    torch.compile(f, backend="eager")(torch.ones(2))
except expected:
    pass
else:
    raise AssertionError(f"only eager raises {expected.__name__}")
