import torch


def f(x, y):
    return y >= (x == 1)


x = torch.arange(6).to(torch.int8)
y = torch.arange(1) % 2 == 1
f(x, y)  # works
torch.compile(f)(x, y)  # fails
