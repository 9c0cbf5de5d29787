import torch


def f(x):
    return torch.dropout(x, 1.0, True)


x = torch.arange(2)
f(x)  # works
torch.compile(f, backend="aot_eager")(x)  # fails
