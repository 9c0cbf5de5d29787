import torch


def f(x):
    v5 = None
    try:

        def gen():
            try:
                yield 1
            except KeyError:
                yield 2

        items = gen()
        list(items)
        v = items.throw(KeyError)
    except Exception as error:
        v5 = type(error).__name__
    return x + 1, v5


def run(fn):
    out = fn(torch.ones(2))
    return repr(out[1])


eager = run(f)
compiled = run(torch.compile(f, backend="eager"))
assert compiled == eager, f"{eager=}, {compiled=}"
