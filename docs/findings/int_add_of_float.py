import torch


def f(x):
    return x + 1, (1).__add__(0.5) is NotImplemented


eager = f(torch.ones(2))[1]
compiled = torch.compile(f, backend="eager")(torch.ones(2))[1]
torch.testing.assert_close(compiled, eager)
