import torch


def f(x, y, z):
    return z.mm(x).add(y, alpha=0)


x = torch.arange(4.0).reshape(2, 2)
y = torch.arange(2.0)
z = torch.arange(4.0).reshape(2, 2)
eager = f(x, y, z)
compiled = torch.compile(f)(x, y, z)
torch.testing.assert_close(compiled, eager)
