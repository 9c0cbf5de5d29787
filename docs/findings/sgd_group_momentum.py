import torch


def train(optimizer_class, x, y, second=None, decay=None, **settings):
    weights = [torch.nn.Parameter(t.detach().clone()) for t in (x, y, x + y)]
    groups = [{"params": weights[:2]}, {"params": weights[2:], **(second or {})}]
    optimizer = optimizer_class(groups, **settings)
    scheduler = decay and torch.optim.lr_scheduler.ExponentialLR(optimizer, decay)
    for step in range(3):
        for weight in weights:
            weight.grad = weight.detach() - step
        optimizer.step()
        if scheduler:
            scheduler.step()
    return sum(weights).detach()


def f(x, y):
    a = train(torch.optim.SGD, x, y, second={"momentum": 1.0}, lr=0.25)
    return a


x = torch.arange(2.0)
y = torch.arange(2.0)
eager = f(x, y)
compiled = torch.compile(f, backend="eager")(x, y)
torch.testing.assert_close(compiled, eager)
