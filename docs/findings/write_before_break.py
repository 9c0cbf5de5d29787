import torch


class Block(torch.nn.Module):
    def forward(self, x, y, z):
        x.abs_()
        a = y + 1
        return a if a.sum() else z


def f(block, x, y):
    a = block(y + 1, y, x)
    return a


def run(fn):
    block = Block()
    x = torch.arange(2.0)
    y = torch.arange(2.0).requires_grad_()
    out = fn(block, x, y)
    out.sum().backward()


run(f)  # works
run(torch.compile(f, backend="aot_eager"))  # fails
