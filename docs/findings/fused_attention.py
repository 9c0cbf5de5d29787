import torch


def f(x, y, z):
    a = ((z @ y.transpose(1, 0)) / 2.0).softmax(dim=1)
    return a @ x


x = torch.arange(8.0).reshape(2, 2, 2)
y = torch.arange(8.0).reshape(2, 2, 2)
z = torch.arange(8.0).reshape(1, 2, 2, 2)
eager = f(x, y, z)
compiled = torch.compile(f)(x, y, z)
torch.testing.assert_close(compiled, eager, rtol=1.3e-06, atol=3.4e-05)
