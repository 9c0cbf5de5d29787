import torch


def f(x, y):
    return x.sort(dim=0)[0], x.sort(dim=0)[0], y + 1


def run(fn):
    x = torch.arange(2.0)
    y = torch.arange(2.0).requires_grad_()
    out = fn(x, y)
    return out[0].untyped_storage().data_ptr() == out[1].untyped_storage().data_ptr()


eager = run(f)
compiled = run(torch.compile(f, backend="aot_eager"))
assert compiled == eager, f"shares storage: {eager=}, {compiled=}"
