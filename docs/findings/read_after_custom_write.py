import torch


@torch.library.custom_op("example::step", mutates_args=["x"])
def step(x: torch.Tensor) -> None:
    x.add_(1)


def f(x, y):
    a = y + x
    step(x)
    return a


def run(compiled):
    x = torch.arange(1.0).reshape(1, 1)
    y = torch.arange(2.0)
    if compiled:
        torch._dynamo.decorators.mark_unbacked(y, 0)
    fn = torch.compile(f) if compiled else f
    return fn(x, y)


eager = run(compiled=False)
compiled = run(compiled=True)
torch.testing.assert_close(compiled, eager)
