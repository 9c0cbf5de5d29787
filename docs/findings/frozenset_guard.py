import torch


def f(x, seen):
    try:
        seen.remove(1)
    except KeyError as error:
        v = error.args
    return x + 1


def run(fn):
    seen = {1, 2}
    fn(torch.ones(2), seen)
    seen = frozenset(seen)
    fn(torch.ones(2), seen)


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
