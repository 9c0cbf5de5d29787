import collections

import torch


class Table(collections.OrderedDict):
    pass


def f(x):
    return x + 1, Table({"a": 1}) | {"a": 1}


eager = type(f(torch.ones(2))[1]).__name__
compiled = type(torch.compile(f, backend="eager")(torch.ones(2))[1]).__name__
assert compiled == eager, f"{eager=}, {compiled=}"
