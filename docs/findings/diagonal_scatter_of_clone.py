import torch


def f(x, y):
    a = x.clone()
    x.add_(1)
    return a.diagonal_scatter(y)


def run(fn):
    x = torch.arange(4.0).reshape(2, 2)
    y = torch.arange(2.0)
    out = fn(x, y)
    return out.untyped_storage().data_ptr() == x.untyped_storage().data_ptr()


eager = run(f)
compiled = run(torch.compile(f))
assert compiled == eager, f"shares storage: {eager=}, {compiled=}"
