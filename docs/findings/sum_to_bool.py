import torch


def f(x):
    return x.sum(dtype=torch.bool)


x = torch.arange(2).to(torch.bfloat16)
f(x)  # works
torch.compile(f)(x)  # fails
