import collections

import torch


class Table(collections.OrderedDict):
    def __setitem__(self, key, k):
        super().__setitem__(key, k + 1)


def f(x):
    return x + 1, Table({"a": 1})


def run(fn):
    out = fn(torch.ones(2))
    return out[1]["a"]


eager = run(f)
compiled = run(torch.compile(f, backend="eager"))
torch.testing.assert_close(compiled, eager)
