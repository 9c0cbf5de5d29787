import torch


def f(x, y):
    a = y.t()
    y.add_(1)
    return a, x + 1


def run(fn):
    x = torch.arange(4.0).reshape(2, 2)
    y = x.t()
    fn(x, y)


run(f)  # works
run(torch.compile(f, backend="aot_eager"))  # fails
