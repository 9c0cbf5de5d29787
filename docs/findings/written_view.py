import torch


class Model(torch.nn.Module):
    def forward(self, x):
        a = x.t()
        a.detach().add_(1)
        return a


def run(compiled):
    model = Model()
    x = torch.arange(2.0).requires_grad_()
    if compiled:
        exported = torch.export.export(model, (x,))
        exported = exported.run_decompositions()
    fn = exported.module() if compiled else model
    fn(x)


run(compiled=False)  # works
run(compiled=True)  # fails
