import torch


def f(x, y):
    a = (y + 1).t()
    b = a[0]
    b.add_(1)
    b.fill_(round((x.tolist()[0] / 1) * 1))
    return a


def run(fn):
    x = torch.arange(2.0)
    y = torch.arange(4.0).reshape(2, 2)
    return fn(x, y)


eager = run(f)
compiled = run(torch.compile(f))
torch.testing.assert_close(compiled, eager)
