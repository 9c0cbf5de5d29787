import collections

import torch


class Table(collections.OrderedDict):
    pass


def f(x, d):
    dict.pop(d, "a", 0)
    return x + 1


try:
    f(torch.ones(2), Table({"a": 1}))
except Exception as error:
    expected = type(error)
try:
    torch.compile(f, backend="eager")(torch.ones(2), Table({"a": 1}))
except expected:
    pass
else:
    raise AssertionError(f"only eager raises {expected.__name__}")
