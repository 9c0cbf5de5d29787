import torch


def f(x, y):
    a = torch.ops.aten.smooth_l1_loss_backward(y, x, y, 0, 1.0)
    return a


x = torch.tensor([torch.nan, torch.nan])
y = torch.arange(2.0)
eager = f(x, y)
compiled = torch.compile(f)(x, y)
torch.testing.assert_close(compiled, eager, equal_nan=True)
