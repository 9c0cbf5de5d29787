import torch


def f(x):
    n = 1
    v = dict(b=n, **{"a": 1, "b": n})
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
