import torch


def f(x):
    a = x.unflatten(1, [-1])[0]
    x.t().add_(1)
    return a


def run(fn):
    x = torch.arange(4.0).reshape(2, 2)
    return fn(x)


eager = run(f)
compiled = run(torch.compile(f, dynamic=True))
torch.testing.assert_close(compiled, eager)
