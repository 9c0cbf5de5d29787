import torch


@torch.library.custom_op("example::step", mutates_args=["x", "y"])
def step(x: torch.Tensor, y: torch.Tensor) -> None:
    x.add_(1)
    y.add_(1)


def f(x):
    step(x, x.detach())


def run(fn):
    x = torch.arange(2.0)
    fn(x)
    return x


eager = run(f)
compiled = run(torch.compile(f, backend="aot_eager"))
torch.testing.assert_close(compiled, eager)
