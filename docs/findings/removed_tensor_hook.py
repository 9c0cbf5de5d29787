import torch


def leaf_of(t):
    return t.detach().double().requires_grad_()


def f(x):
    n = 1
    a = leaf_of(x)
    b = a * a
    handle = b.register_hook(lambda grad: grad * n)
    handle.remove()
    v = torch.autograd.grad(b.sum(), a)
    return x + 1


f(torch.ones(2))  # works
torch.compile(f, backend="eager")(torch.ones(2))  # fails
