import torch


def f(x):
    return torch.threshold(x, -2.5, 1)


x = torch.tensor([1, -1, -2])
eager = f(x)
compiled = torch.compile(f)(x)
torch.testing.assert_close(compiled, eager)
