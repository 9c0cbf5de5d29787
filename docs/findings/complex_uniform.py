import torch


def f(x):
    return torch.ops.aten.uniform(x, -0.5, -0.5)


x = torch.arange(2).to(torch.complex64)
eager = f(x)
compiled = torch.compile(f)(x)
torch.testing.assert_close(compiled, eager)
