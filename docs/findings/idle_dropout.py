import torch


def f(x):
    a = torch.ops.aten.native_dropout(x, 1.0, False)[0]
    return a


def run(fn):
    x = torch.arange(2.0)
    out = fn(x)
    return out.untyped_storage().data_ptr() == x.untyped_storage().data_ptr()


eager = run(f)
compiled = run(torch.compile(f))
assert compiled == eager, f"shares storage: {eager=}, {compiled=}"
