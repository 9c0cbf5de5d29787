import torch


def f(x):
    d = {"a": 1}
    v = None
    try:
        d.pop("c")
    except KeyError as error:
        v = error.args
    return x + 1, v


def run(fn):
    out = fn(torch.ones(2))
    return len(out[1])


eager = run(f)
compiled = run(torch.compile(f, backend="eager"))
assert compiled == eager, f"{eager=}, {compiled=}"
