import torch


def f():
    return torch.full([], 0).cumsum(dim=0)


f()  # works
torch.compile(f)()  # fails
