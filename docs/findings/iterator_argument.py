import torch


def f(x, it):
    v = list(it)
    return x + 1


def run(fn):
    it = iter((3, 0, 2, 1))
    fn(torch.ones(2), it)
    return len(list(it))


eager = run(f)
compiled = run(torch.compile(f, backend="eager"))
assert compiled == eager, f"{eager=}, {compiled=}"
