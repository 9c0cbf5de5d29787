import torch


def f(x):
    return x.sum(dtype=torch.int8)


x = torch.arange(9.0)
eager = f(x)
compiled = torch.compile(f)(x)
torch.testing.assert_close(compiled, eager)
