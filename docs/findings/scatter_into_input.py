import torch


def f(x, y, z):
    a = z.slice_scatter(y, 0, 0, 2)
    z.copy_(x)
    return a


def run(fn):
    x = torch.arange(2.0)
    y = torch.arange(2.0)
    z = torch.arange(2.0)
    out = fn(x, y, z)
    return out.untyped_storage().data_ptr() == z.untyped_storage().data_ptr()


eager = run(f)
compiled = run(torch.compile(f))
assert compiled == eager, f"shares storage: {eager=}, {compiled=}"
