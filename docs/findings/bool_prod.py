import torch


def f(x):
    return x.prod(dtype=torch.bool)


x = torch.arange(2.0)
f(x)  # works
torch.compile(f)(x)  # fails
