import torch


@torch.compiler.nested_compile_region
def region(t, held):
    return t + held


def f(x, r):
    a = region(x, r)
    v = a, region(x, r)
    return x + 1


f(torch.ones(2), 0.5)  # works
torch.compile(f, backend="eager", dynamic=True)(torch.ones(2), 0.5)  # fails
