import torch


class Strict:
    pass


def f(x):
    v = Strict(1).__class__.__name__
    return x + 1


try:
    f(torch.ones(2))
except Exception as error:
    expected = type(error)
try:
    torch.compile(f, backend="eager")(torch.ones(2))
except expected:
    pass
else:
    raise AssertionError(f"only eager raises {expected.__name__}")
