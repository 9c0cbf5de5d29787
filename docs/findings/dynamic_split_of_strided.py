import torch


def f(x):
    x.add_(1)
    return x.tensor_split(1)[0]


def run(fn):
    base = torch.arange(3.0)
    x = base[::2]
    return fn(x)


eager = run(f)
compiled = run(torch.compile(f, backend="aot_eager", dynamic=True))
torch.testing.assert_close(compiled, eager)
