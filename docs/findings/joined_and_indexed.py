import torch


def f(x, y, z, w, u):
    a = x.logical_and(y)
    return torch.column_stack([a, u]), a.index_copy(0, z, w)


x = torch.arange(2.0)
y = torch.arange(4.0).reshape(2, 2)
z = torch.arange(2)
w = torch.ones(2, 2, dtype=torch.bool)
u = torch.arange(2) % 2 == 1
eager = f(x, y, z, w, u)[0]
compiled = torch.compile(f)(x, y, z, w, u)[0]
torch.testing.assert_close(compiled, eager)
