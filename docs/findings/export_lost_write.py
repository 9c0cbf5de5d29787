import torch


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.w = torch.arange(2.0)

    def forward(self, x, y, z, w):
        a = z + x
        w.copy_(y)
        return self.w, a


def run(compiled):
    model = Model()
    x = torch.arange(2.0)
    y = torch.arange(2.0)
    z = torch.arange(2.0)
    w = torch.ones(2)
    if compiled:
        exported = torch.export.export(model, (x, y, z, w))
        exported = exported.run_decompositions()
    fn = exported.module() if compiled else model
    fn(x, y, z, w)
    return w


eager = run(compiled=False)
compiled = run(compiled=True)
torch.testing.assert_close(compiled, eager)
