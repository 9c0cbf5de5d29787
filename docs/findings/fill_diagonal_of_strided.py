import torch


def f(x):
    x.add_(1)
    x.fill_diagonal_(0)


def run(fn):
    base = torch.arange(16.0).reshape(8, 2)
    x = base[::2]
    fn(x)
    return x


eager = run(f)
compiled = run(torch.compile(f, backend="aot_eager"))
torch.testing.assert_close(compiled, eager)
