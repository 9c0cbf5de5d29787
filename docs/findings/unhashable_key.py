import torch


def f(x):
    v = {"a": 1}.get([1, 2])
    return x + 1


def run(fn):
    fn(torch.ones(2))


try:
    run(f)
except Exception as error:
    expected = type(error)
try:
    run(torch.compile(f, backend="eager"))
except expected:
    pass
else:
    raise AssertionError(f"only eager raises {expected.__name__}")
