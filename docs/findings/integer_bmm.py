import torch


def f(x, y):
    return x.bmm(y)


x = torch.arange(8).reshape(2, 2, 2).to(torch.int32)
y = torch.arange(4).reshape(2, 2, 1).to(torch.int32)
eager = f(x, y)
compiled = torch.compile(f)(x, y)
torch.testing.assert_close(compiled, eager)
