import torch


def f(x):
    return torch.narrow_copy(x, 0, -1, 1)


def run(fn):
    x = torch.arange(2.0).requires_grad_()
    out = fn(x)
    out.sum().backward()


run(f)  # works
run(torch.compile(f))  # fails
