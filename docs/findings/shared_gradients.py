import torch


def f(token, position, x):
    return (torch.cat([token, x]) + position) * 2


def run(fn):
    token = torch.zeros(1, requires_grad=True)
    position = torch.zeros(2, requires_grad=True)
    for _ in range(2):
        fn(token, position, torch.ones(1)).sum().backward()
    return token.grad


eager = run(f)
compiled = run(torch.compile(f, backend="aot_eager"))
torch.testing.assert_close(compiled, eager)
