import torch


def f(x, y, z):
    return torch.cat([x, y, z])


x = torch.arange(2)
y = torch.zeros(0)
z = torch.arange(2)
eager = f(x, y, z)
compiled = torch.compile(f)(x, y, z)
torch.testing.assert_close(compiled, eager)
