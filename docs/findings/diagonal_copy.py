import torch


def f(x):
    x.copy_(x.diagonal(2, 0, 2) + 1)


def run(fn):
    x = torch.arange(12.0).reshape(2, 2, 3)
    fn(x)
    return x


eager = run(f)
compiled = run(torch.compile(f, dynamic=True))
torch.testing.assert_close(compiled, eager)
