import torch


def f(x, y):
    torch.fmax(x.t(), x, out=y)
    return y.view([-1])


def run(fn):
    x = torch.arange(4.0).reshape(2, 2)
    y = torch.arange(4.0).reshape(2, 2)
    fn(x, y)


run(f)  # works
run(torch.compile(f, backend="aot_eager"))  # fails
