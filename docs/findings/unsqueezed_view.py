import torch


class Model(torch.nn.Module):
    def forward(self, x):
        a = x.t()
        a.unsqueeze_(0)
        return a


def run(compiled):
    model = Model()
    base = torch.ones(2, 3)
    x = base.t()
    if compiled:
        exported = torch.export.export(model, (x,))
    fn = exported.module() if compiled else model
    fn(x)


run(compiled=False)  # works
run(compiled=True)  # fails
