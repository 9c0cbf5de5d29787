import torch


@torch.library.custom_op("example::step", mutates_args=["x"])
def step(x: torch.Tensor) -> None:
    x.add_(1)


def f(x):
    step(x[1:].detach()[1:])


def run(fn):
    x = torch.arange(3.0)
    fn(x)
    return x


eager = run(f)
compiled = run(torch.compile(f, backend="aot_eager"))
torch.testing.assert_close(compiled, eager)
