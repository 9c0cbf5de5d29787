import torch


@torch.library.custom_op("example::step", mutates_args=["x"])
def step(x: torch.Tensor) -> None:
    x.add_(1)


def f(x):
    step(x)


def run(fn):
    x = torch.arange(2).to(torch.complex64)
    fn(x)


run(f)  # works
run(torch.compile(f))  # fails
