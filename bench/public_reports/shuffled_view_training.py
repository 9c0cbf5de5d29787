"""Fit a linear probe on three sensor views, which each step puts in a random order."""

import random

import torch
from torch import nn

random.seed(11)
torch.manual_seed(11)
probe = nn.Linear(3, 1)
optimizer = torch.optim.SGD(probe.parameters(), lr=0.05)
views = torch.randn(3, 16) + torch.tensor([[0.0], [1.0], [-2.0]])
target = views.sum(0)


def augmented_loss(views, target):
    order = [0, 1, 2]
    random.shuffle(order)
    features = torch.stack([views[i] for i in order], dim=1)
    return nn.functional.mse_loss(probe(features).squeeze(1), target)


step = torch.compile(augmented_loss, backend="aot_eager")
for epoch in range(6):
    optimizer.zero_grad()
    loss = step(views, target)
    loss.backward()
    optimizer.step()
    print(f"epoch {epoch}: {loss.item():.4f}")
