import torch


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.w = torch.arange(2.0)

    def forward(self, x):
        for _ in range(2):
            a = x.square()
            if a.requires_grad:
                a.register_hook(lambda grad: grad * 2)
                a.register_hook(lambda grad: grad / 2)
            self.w = self.w + 1
        return a


def run(compiled):
    model = Model()
    x = torch.arange(2.0).requires_grad_()
    fn = torch.compile(model, backend="eager") if compiled else model
    fn(x)
    return model.w


eager = run(compiled=False)
compiled = run(compiled=True)
torch.testing.assert_close(compiled, eager)
