import torch


def f(x, y):
    a = x.expand([2])
    a.cosh_()
    a.copy_(y)


def run(fn):
    x = torch.tensor([98.0, 67.0])
    y = torch.arange(2.0)
    fn(x, y)
    return x


eager = run(f)
compiled = run(torch.compile(f, backend="aot_eager"))
torch.testing.assert_close(compiled, eager)
