import torch


class Table(dict):
    def get(self, key, k=0):
        return 7


def f(x):
    match Table({"a": 1}):
        case {"b": int(first), **rest}:
            v = first, rest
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
