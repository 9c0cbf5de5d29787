import torch


def f(x, y):
    a = y.detach()
    a.copy_(x)
    return a


def run(fn):
    x = torch.arange(2.0).requires_grad_()
    y = torch.arange(2.0)
    out = fn(x, y)
    out.sum().backward()
    return x.grad


eager = run(f)
compiled = run(torch.compile(f, backend="aot_eager"))
torch.testing.assert_close(compiled, eager)
