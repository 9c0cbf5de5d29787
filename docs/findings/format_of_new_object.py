import torch


class Table(dict):
    pass


def f(x):
    return x + 1, "{} {}".format(1, Table({"a": 1}))


eager = repr(f(torch.ones(2))[1])
compiled = repr(torch.compile(f, backend="eager")(torch.ones(2))[1])
assert compiled == eager, f"{eager=}, {compiled=}"
