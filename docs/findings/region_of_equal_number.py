import torch


class Shift(torch.nn.Module):
    def __init__(self, c):
        super().__init__()
        self.c = c

    @torch.compiler.nested_compile_region
    def forward(self, t):
        return t.long() + self.c + self.training


def f(x):
    return x + 1, [shift(x) for shift in (Shift(1), Shift(1.0), Shift(2))]


eager = f(torch.ones(2))[1][1]
compiled = torch.compile(f, backend="eager")(torch.ones(2))[1][1]
torch.testing.assert_close(compiled, eager)
