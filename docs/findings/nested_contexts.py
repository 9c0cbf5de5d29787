import torch


def f(x):
    with torch.no_grad(), torch.autocast("cpu"):

        def step():
            return x + 1

        a = {key: step() for key in "ab" if key == "b"}["b"]
    return a


x = torch.arange(2.0)
f(x)  # works
torch.compile(f, backend="eager")(x)  # fails
