import torch


def f(x, y):
    return torch.constant_pad_nd(x, [0, 1, 1, 1], y)


x = torch.arange(4.0).reshape(2, 2)
y = 2
f(x, y)  # works
torch.compile(f, dynamic=True)(x, y)  # fails
