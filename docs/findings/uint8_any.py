import torch


def f(x):
    return x.any()


x = torch.arange(2).to(torch.uint8)
eager = f(x)
compiled = torch.compile(f)(x)
torch.testing.assert_close(compiled, eager)
