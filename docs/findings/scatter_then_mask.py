import torch


def f(x, y, z):
    a = z.scatter(0, x, 1)
    a[y] = 2
    return a


def run(fn):
    x = torch.arange(2)
    y = torch.arange(2) % 2 == 1
    z = torch.arange(2.0)
    return fn(x, y, z)


eager = run(f)
compiled = run(torch.compile(f))
torch.testing.assert_close(compiled, eager)
