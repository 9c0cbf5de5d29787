import collections

import torch
from torch.utils import _pytree as pytree


def f(x, xs):
    return x + 1, pytree.tree_map(
        lambda k: [k],
        is_leaf=lambda k: type(k) is list,
        tree=collections.namedtuple("Point", "a b")(1, xs),
    )


def run(fn):
    xs = [1, 2]
    out = fn(torch.ones(2), xs)
    return out[1][1][0] is xs


eager = run(f)
compiled = run(torch.compile(f, backend="eager"))
assert compiled == eager, f"{eager=}, {compiled=}"
