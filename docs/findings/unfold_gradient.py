import torch


def f(x):
    return (x + 1).unfold(0, 2, 1)


def run(fn):
    x = torch.arange(3.0).requires_grad_()
    out = fn(x)
    weights = torch.randint(1, 9, out.shape, generator=torch.manual_seed(0))
    (out * weights).sum().backward()
    return x.grad


eager = run(f)
compiled = run(torch.compile(f, backend="aot_eager"))
torch.testing.assert_close(compiled, eager)
