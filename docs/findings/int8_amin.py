import torch


def f(x):
    return x.amin()


x = torch.ones(4, 4, dtype=torch.int8)
eager = f(x)
compiled = torch.compile(f)(x)
torch.testing.assert_close(compiled, eager)
