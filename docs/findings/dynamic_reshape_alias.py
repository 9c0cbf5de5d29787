import torch


def f(x):
    a = x.t().reshape([2, -1])
    a.add_(1)
    return a, a.t()


def run(fn):
    x = torch.arange(6.0).reshape(2, 3)
    out = fn(x)
    return out[0].untyped_storage().data_ptr() == out[1].untyped_storage().data_ptr()


eager = run(f)
compiled = run(torch.compile(f, dynamic=True))
assert compiled == eager, f"shares storage: {eager=}, {compiled=}"
