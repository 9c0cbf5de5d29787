import torch


def f(x, y):
    return x.add(y, alpha=2)


x = torch.arange(2) % 2 == 1
y = torch.arange(2) % 2 == 1
eager = f(x, y)
compiled = torch.compile(f)(x, y)
torch.testing.assert_close(compiled, eager)
