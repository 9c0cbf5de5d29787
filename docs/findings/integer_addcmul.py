import torch


def f(x):
    a = x + 1
    a.addcmul_(x, x, value=1)
    return a


def run(fn):
    x = torch.arange(2)
    return fn(x)


eager = run(f)
compiled = run(torch.compile(f))
torch.testing.assert_close(compiled, eager)
