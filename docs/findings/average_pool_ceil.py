import torch


def f(x):
    a = torch.nn.functional.avg_pool1d(x, 2, ceil_mode=True)
    return a


def run(fn):
    x = torch.arange(6.0).reshape(2, 3).requires_grad_()
    out = fn(x)
    out.sum().backward()
    return x.grad


eager = run(f)
compiled = run(torch.compile(f))
torch.testing.assert_close(compiled, eager)
