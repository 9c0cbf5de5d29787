import torch


def f(x):
    a = torch.nn.functional.pad(x, [0, 1, -1, -1], mode="reflect")
    return a


x = torch.arange(8.0).reshape(2, 2, 2)
f(x)  # works
torch.compile(f, backend="eager")(x)  # fails
