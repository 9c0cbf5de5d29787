import torch


def f(x, y):
    a = torch.nn.functional.avg_pool1d(y, 1)
    return a, torch.ops.aten.resize_as(a, x)


x = torch.arange(2.0)
y = torch.arange(4.0).reshape(2, 2)
eager = f(x, y)[0]
compiled = torch.compile(f)(x, y)[0]
torch.testing.assert_close(compiled, eager)
