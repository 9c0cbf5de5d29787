import torch


def f(x):
    x.fill_diagonal_(1.0)


def run(fn):
    base = torch.arange(4.0).reshape(2, 2)
    x = base[1:]
    fn(x)


run(f)  # works
run(torch.compile(f, backend="aot_eager"))  # fails
