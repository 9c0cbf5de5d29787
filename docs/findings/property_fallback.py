import torch


class Fallback:
    get = abs
    a = property(lambda self: self.missing)

    def __getattr__(self, name):
        if name in ("a", "b"):
            return 5
        raise AttributeError(name)


def f(x):
    v2 = None
    try:
        v = Fallback().a
    except Exception as error:
        v2 = type(error).__name__
    return x + 1, v2


eager = type(f(torch.ones(2))[1]).__name__
compiled = type(torch.compile(f, backend="eager")(torch.ones(2))[1]).__name__
assert compiled == eager, f"{eager=}, {compiled=}"
