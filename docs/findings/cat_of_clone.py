import torch


def f(x):
    return torch.cat([x.clone().t()])


def run(fn):
    x = torch.arange(4.0).reshape(2, 2)
    out = fn(x)
    return out.untyped_storage().data_ptr() == x.untyped_storage().data_ptr()


eager = run(f)
compiled = run(torch.compile(f))
assert compiled == eager, f"shares storage: {eager=}, {compiled=}"
