import torch


class Box:
    def __init__(self, a):
        self.a = a

    def get(self, k):
        return self.a + k


def f(x):
    v3 = None
    try:
        v = object.__getattribute__(Box(1), "a")
    except Exception as error:
        v3 = type(error).__name__
    return x + 1, v3


eager = type(f(torch.ones(2))[1]).__name__
compiled = type(torch.compile(f, backend="eager")(torch.ones(2))[1]).__name__
assert compiled == eager, f"{eager=}, {compiled=}"
