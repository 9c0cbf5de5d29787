import torch


class Meta(type):
    def __call__(cls):
        made = super().__call__()
        made.a = 4
        return made


class Shaped(metaclass=Meta):
    get = abs


def f(x):
    obj = Shaped()
    return x + 1, obj


def run(fn):
    out = fn(torch.ones(2))
    return sorted(vars(out[1]))


eager = run(f)
compiled = run(torch.compile(f, backend="eager"))
assert compiled == eager, f"{eager=}, {compiled=}"
