import torch


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("w", torch.arange(2))

    def forward(self, x):
        self.w.copy_(x)
        return x + self.w


def run(compiled):
    model = Model()
    x = torch.tensor([-1.5, -1.5])
    if compiled:
        exported = torch.export.export(model, (x,))
        exported = exported.run_decompositions()
    fn = exported.module() if compiled else model
    return fn(x)


eager = run(compiled=False)
compiled = run(compiled=True)
torch.testing.assert_close(compiled, eager)
